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

// Each length of a window's side is this share of the one before, and it moves by this share of
// itself at a time.
constexpr double kShrink = 0.845, kStep = 0.12;
constexpr double kLeastLength = 0.55, kLeastArea = 0.48;
constexpr Stretch kMiddle{0.22, 0.56};

// Photos have weaker terms at higher frequencies. This power of the frequency lifts them part of
// the way: they also differ more between a crop and the nearest window.
constexpr double kWhitening = 0.4;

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

// The term that each takes the place of when the axes are swapped.
constexpr int swapped(int term) {
  return (term + 1) % kKeyWaves * kKeyWaves + (term + 1) / kKeyWaves - 1;
}

template <std::size_t... Term>
CopyKey with_axes_swapped(const CopyKey& key, std::index_sequence<Term...> /*terms*/) {
  return {{key.terms[swapped(Term)]...}};
}

// For each way of mirroring, all ones at the terms that change their sign.
constexpr std::array<CopyKey, 4> mirror_masks() {
  std::array<CopyKey, 4> masks{};
  for (int turn = 0; turn < 4; ++turn) {
    for (int i = 0; i < kKeySize; ++i) {
      const int u = (i + 1) % kKeyWaves, v = (i + 1) / kKeyWaves;
      masks[turn].terms[i] = static_cast<std::int8_t>(-(((u & turn) ^ (v & turn >> 1)) & 1));
    }
  }
  return masks;
}

}  // namespace

CopyKey turned(const CopyKey& key, int turn) {
  static constexpr std::array<CopyKey, 4> kMasks = mirror_masks();
  const CopyKey& mask = kMasks[turn % 4];
  CopyKey mirrored;
  for (int i = 0; i < kKeySize; ++i) {
    mirrored.terms[i] = static_cast<std::int8_t>((key.terms[i] ^ mask.terms[i]) - mask.terms[i]);
  }
  return turn < 4 ? mirrored : with_axes_swapped(mirrored, std::make_index_sequence<kKeySize>());
}

int usual_turn(const CopyKey& key) {
  const int across = +key.terms[0], down = +key.terms[kKeyWaves - 1];
  return (across < 0 ? 1 : 0) | (down < 0 ? 2 : 0) | (std::abs(across) < std::abs(down) ? 4 : 0);
}

int turn_between(int first, int second) {
  const int swap = (first ^ second) & 4;
  const int undone = swap != 0 ? (second & 1) << 1 | (second >> 1 & 1) : second & 3;
  return swap | ((first & 3) ^ undone);
}

bool is_blank(const CopyKey& key) {
  static constexpr CopyKey kBlank{};
  return std::memcmp(&key, &kBlank, sizeof key) == 0;
}

Windows::Windows(std::vector<Stretch> stretches, std::vector<Window> windows)
    : stretches_(std::move(stretches)), waves_(stretches_.size()), windows_(std::move(windows)) {
  std::transform(stretches_.begin(), stretches_.end(), waves_.begin(), waves_over);
}

const Windows& Windows::crops() {
  static const Windows all = [] {
    std::vector<Stretch> stretches;
    for (int size = 0; std::pow(kShrink, size) >= kLeastLength; ++size) {
      const double length = std::pow(kShrink, size);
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

void Windows::make_keys(const Miniature& miniature, std::size_t count, CopyKey* keys) const {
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

CopyKey whole_key(const Miniature& miniature) {
  CopyKey key;
  Windows::crops().make_keys(miniature, 1, &key);
  return key;
}

KeyTable::KeyTable(std::size_t rows) {
  KeyBlock blank;
  std::memset(&blank, 128, sizeof blank);
  blocks_.assign((rows + KeyBlock::kRows - 1) / KeyBlock::kRows, blank);
}

void KeyTable::set(std::size_t row, const CopyKey& key) {
  KeyBlock& block = blocks_[row / KeyBlock::kRows];
  for (int i = 0; i < kKeySize; ++i) {
    block.pairs[i / 2][row % KeyBlock::kRows][i % 2] =
        static_cast<std::uint8_t>(key.terms[i] + 128);
  }
}

void KeyScores::score(const KeyTable& table, const CopyKey* const* keys) {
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
  return kernels<CopyKeyKernels>().reaching(scores_.data() + current_ * rows_, rows_,
                                            static_cast<std::int16_t>(std::max(floor, 0)),
                                            listed_.data());
}

}  // namespace colorhist::detail
