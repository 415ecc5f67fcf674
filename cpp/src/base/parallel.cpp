#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <thread>
#include <vector>

#include "base/require.hpp"

namespace colorhist::detail {
namespace {

constexpr std::size_t kMaxThreads = 256;

struct Canceled : std::exception {};

}  // namespace

std::size_t worker_count(std::size_t tasks, const Execution& execution) {
  require(execution.threads >= 0, "threads must not be negative");
  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t wanted = execution.threads > 0 ? execution.threads : cores;
  return std::clamp<std::size_t>(std::min(wanted, tasks), 1, kMaxThreads);
}

void parallel_for(std::size_t tasks, const Execution& execution,
                  const std::function<void(std::size_t, const Worker&)>& run) {
  std::atomic<std::size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      if (!failed.exchange(true)) {
        failure = std::current_exception();
      }
    }
  };
  const auto poll = [&](std::size_t index) {
    if (failed.load(std::memory_order_relaxed)) {
      throw Canceled();
    }
    if (index == 0) {
      checkpoint(execution);
    }
  };
  const auto work = [&](std::size_t index) {
    guarded([&] {
      const Worker worker{index, {1, [&poll, index] { poll(index); }}};
      for (std::size_t task = next++; task < tasks; task = next++) {
        poll(index);
        run(task, worker);
      }
    });
  };

  const std::size_t workers = worker_count(tasks, execution);
  std::vector<std::future<void>> others;
  others.reserve(workers - 1);
  for (std::size_t index = 1; index < workers; ++index) {
    try {
      others.push_back(std::async(std::launch::async, work, index));
    } catch (const std::exception&) {
      break;  // Out of threads or of memory for them; those that did start take all the tasks.
    }
  }
  work(0);
  for (const std::future<void>& other : others) {
    while (other.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      guarded([&] { poll(0); });
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace colorhist::detail
