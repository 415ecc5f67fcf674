// Threads that live for one call. OpenMP and long-lived pools both hang in a child after fork().
#pragma once

#include <cstddef>
#include <functional>

#include "colorhist/execution.hpp"

namespace colorhist::detail {

/// Lets the caller cancel. Cheap enough to call every few microseconds.
inline void checkpoint(const Execution& execution) {
  if (execution.poll) {
    execution.poll();
  }
}

struct Worker {
  std::size_t index;    ///< Below worker_count(), for finding a thread's own scratch space.
  Execution execution;  ///< For nested calls: one thread, stopping when the whole job does.
};

/// How many threads parallel_for() uses at most: always at least 1.
std::size_t worker_count(std::size_t tasks, const Execution& execution);

/// Runs tasks 0 to `tasks` - 1, and rethrows the first exception once all threads have stopped.
/// Starting a thread costs tens of microseconds, so a task should take longer than that.
void parallel_for(std::size_t tasks, const Execution& execution,
                  const std::function<void(std::size_t task, const Worker& worker)>& run);

/// Calls run(item, worker) for items 0 to `count` - 1, `grain` of them to a task.
template <class Run>
void parallel_each(std::size_t count, std::size_t grain, const Execution& execution, Run run) {
  parallel_for((count + grain - 1) / grain, execution, [&](std::size_t task, const Worker& worker) {
    for (std::size_t item = task * grain; item < count && item < (task + 1) * grain; ++item) {
      if (grain < 256 || item % 64 == 0) {
        checkpoint(worker.execution);
      }
      run(item, worker);
    }
  });
}

}  // namespace colorhist::detail
