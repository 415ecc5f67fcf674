#include "copies/keys.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/dispatch.hpp"

namespace colorhist::detail {
namespace {

constexpr int kSide = Miniature::kSide;
constexpr double kPi = 3.141592653589793;

// A window's sides have these lengths, and it moves by this share of a side at a time.
constexpr double kLengths[] = {1, 0.87, 0.76, 0.66, 0.57};
constexpr double kStep = 0.12;
constexpr double kLeastArea = 0.48;
constexpr Stretch kMiddle{0.22, 0.56};

// Photos have weaker terms at higher frequencies. This power of the frequency nearly evens them.
constexpr double kWhitening = 0.8;

const float* gains() {
  static const auto table = [] {
    std::array<float, kKeyWaves*(kKeyWaves + 1)> values{};
    for (int v = 0; v < kKeyWaves; ++v) {
      for (int u = 0; u < kKeyWaves; ++u) {
        values[v * (kKeyWaves + 1) + u] =
            static_cast<float>(std::pow(std::hypot(u, v), kWhitening));
      }
    }
    return values;
  }();
  return table.data();
}

Waves waves_over(const Stretch& stretch) {
  const double start = stretch.start * kSide, length = stretch.length * kSide;
  Waves waves{};
  waves.first = std::max(static_cast<int>(start), 0);
  waves.last = std::min(static_cast<int>(std::ceil(start + length)), kSide);
  const auto cover = [&](int i) {
    return std::min(i + 1.0, start + length) - std::max(i + 0.0, start);
  };
  for (int u = 0; u < kKeyWaves; ++u) {
    const auto wave = [&](int i) { return std::cos(kPi * u * (i + 0.5 - start) / length); };
    double sum = 0, covered = 0;
    for (int i = waves.first; i < waves.last; ++i) {
      sum += cover(i) * wave(i);
      covered += cover(i);
    }
    const double mean = u > 0 ? sum / covered : 0;  // Brightness must not leak into other terms.
    for (int i = waves.first; i < waves.last; ++i) {
      waves.at[i][u] = static_cast<float>(cover(i) * (wave(i) - mean) / length);
    }
  }
  return waves;
}

struct Turning {
  std::uint8_t source[kKeySize];
  std::int8_t sign[kKeySize];
};

constexpr std::array<Turning, kTurns> turnings() {
  std::array<Turning, kTurns> all{};
  for (int turn = 0; turn < kTurns; ++turn) {
    for (int i = 0; i < kKeySize; ++i) {
      const int row = (i + 1) / kKeyWaves, column = (i + 1) % kKeyWaves;
      const int u = turn >= 4 ? row : column, v = turn >= 4 ? column : row;
      all[turn].source[i] = static_cast<std::uint8_t>(v * kKeyWaves + u - 1);
      all[turn].sign[i] = static_cast<std::int8_t>(1 - 2 * (((u & turn) ^ (v & turn >> 1)) & 1));
    }
  }
  return all;
}

}  // namespace

Key turned(const Key& key, int turn) {
  static constexpr auto kTurnings = turnings();
  Key result = key;
  if (turn >= 4) {
    for (int i = 0; i < kKeySize; ++i) {
      result.terms[i] = key.terms[kTurnings[4].source[i]];
    }
  }
  for (int i = 0; i < kKeySize; ++i) {
    result.terms[i] = static_cast<std::int8_t>(result.terms[i] * kTurnings[turn].sign[i]);
  }
  return result;
}

int usual_turn(const Key& key) {
  const int across = +key.terms[0], down = +key.terms[kKeyWaves - 1];
  return (across < 0 ? 1 : 0) | (down < 0 ? 2 : 0) | (std::abs(across) < std::abs(down) ? 4 : 0);
}

int turn_between(int first, int second) {
  const int swap = (first ^ second) & 4;
  const int undone = swap != 0 ? (second & 1) << 1 | (second >> 1 & 1) : second & 3;
  return swap | ((first & 3) ^ undone);
}

bool is_blank(const Key& key) {
  static constexpr Key kBlank{};
  return std::memcmp(&key, &kBlank, sizeof key) == 0;
}

Windows::Windows(std::vector<Stretch> stretches, std::vector<Window> windows)
    : stretches_(std::move(stretches)), waves_(stretches_.size()), windows_(std::move(windows)) {
  std::transform(stretches_.begin(), stretches_.end(), waves_.begin(), waves_over);
}

const Windows& Windows::crops() {
  static const Windows all = [] {
    std::vector<Stretch> stretches;
    for (const double length : kLengths) {
      const int places = static_cast<int>((1 - length) / length / kStep) + 1;
      for (int i = 0; i < places; ++i) {
        stretches.push_back({(1 - length) * (i + 0.5) / places, length});
      }
    }
    std::vector<Window> windows;
    for (std::size_t down = 0; down < stretches.size(); ++down) {
      for (std::size_t across = 0; across < stretches.size(); ++across) {
        if (stretches[across].length * stretches[down].length >= kLeastArea) {
          windows.push_back({static_cast<std::uint8_t>(across), static_cast<std::uint8_t>(down)});
        }
      }
    }
    return Windows(stretches, windows);
  }();
  return all;
}

const Windows& Windows::middle() {
  static const Windows one({kMiddle}, {{0, 0}});
  return one;
}

const Windows& Windows::middles() {
  static const Windows all = [] {
    std::vector<Stretch> stretches;
    for (const Stretch& crop : crops().stretches_) {
      stretches.push_back(
          {(kMiddle.start - crop.start) / crop.length, kMiddle.length / crop.length});
    }
    return Windows(stretches, crops().windows_);
  }();
  return all;
}

void Windows::make_keys(const Miniature& miniature, std::size_t count, Key* keys) const {
  kernels<CopyKeyKernels>().make_keys(miniature, waves_.data(), gains(), windows_.data(), count,
                                      keys);
}

Pose Windows::pose(std::size_t window, int turn) const {
  Pose pose{};
  for (const int axis : {0, 1}) {
    const Stretch& stretch =
        stretches_[axis == 0 ? windows_[window].across : windows_[window].down];
    const int own = axis ^ turn >> 2;
    pose.of[axis][own] =
        static_cast<float>((turn >> own & 1) != 0 ? -stretch.length : stretch.length);
    pose.of[axis][2] = static_cast<float>(stretch.start + stretch.length / 2 - 0.5);
  }
  return pose;
}

Key whole_key(const Miniature& miniature) {
  Key key;
  Windows::crops().make_keys(miniature, 1, &key);
  return key;
}

KeyTable::KeyTable(std::size_t rows) {
  KeyBlock blank;
  std::memset(&blank, 128, sizeof blank);
  blocks_.assign((rows + KeyBlock::kRows - 1) / KeyBlock::kRows, blank);
}

void KeyTable::set(std::size_t row, const Key& key) {
  KeyBlock& block = blocks_[row / KeyBlock::kRows];
  for (int i = 0; i < kKeySize; ++i) {
    block.pairs[i / 2][row % KeyBlock::kRows][i % 2] =
        static_cast<std::uint8_t>(key.terms[i] + 128);
  }
}

void KeyScores::score(const KeyTable& table, const Key* const* keys) {
  rows_ = table.size();
  if (listed_.size() < rows_) {
    listed_.resize(rows_);
    scores_.resize(kKeysAtOnce * rows_);
  }
  kernels<CopyKeyKernels>().score_keys(keys, table.blocks_.data(), table.blocks_.size(),
                                       scores_.data(), highest_);
}

std::size_t KeyScores::list(int floor) {
  if (floor > highest()) {
    return 0;
  }
  return kernels<CopyKeyKernels>().reaching(
      scores_.data() + current_ * rows_, rows_,
      static_cast<std::int16_t>(std::max(floor, int{INT16_MIN})), listed_.data());
}

}  // namespace colorhist::detail
