// Keys tell which pictures are worth laying over each other, and how. A picture has one for each
// of many windows, so that the whole of any crop of it is close to one of them.
#pragma once

#include <vector>

#include "kernels/copy_keys.hpp"
#include "kernels/overlay.hpp"

namespace colorhist::detail {

/// The product of a key with itself.
constexpr int kFullScore = kKeyNorm * kKeyNorm;
/// Keys that agree less than this are not worth a closer look.
constexpr int kLeastScore = kFullScore * 6 / 10;
/// Stripes fit many windows and turns alike, so the whole picture, unturned, gets this head start.
constexpr int kPlainBonus = kFullScore / 32;

/// A turn mirrors x if bit 0 is set and y if bit 1 is, and then swaps the axes if bit 2 is.
constexpr int kTurns = 8;

/// The key of the turned window.
CopyKey turned(const CopyKey& key, int turn);

/// How far a window is lighter at the left and, counting half as much, at the top.
inline int lean(const CopyKey& key) { return 2 * key.terms[0] + key.terms[kKeyWaves - 1]; }

/// The turn with the most lean.
int usual_turn(const CopyKey& key);

/// The one turn that has the effect of `first` and then of undoing `second`.
int turn_between(int first, int second);

bool is_blank(const CopyKey& key);

/// Along one axis, from 0 to 1.
struct Stretch {
  double start, length;
};

class Windows {
 public:
  /// The whole picture, and then all its parts down to about half its area.
  static const Windows& crops();
  /// The middle of the picture, which is in nearly all those crops.
  static const Windows& middle();
  /// Where that middle is in each crop.
  static const Windows& middles();

  std::size_t size() const { return windows_.size(); }

  /// Writes the keys of the first `count` windows.
  void make_keys(const Miniature& miniature, std::size_t count, CopyKey* keys) const;

  /// Of a picture that looks like a window once it is turned.
  Pose pose(std::size_t window, int turn) const;

 private:
  Windows(std::vector<Stretch> stretches, std::vector<Window> windows);

  std::vector<Stretch> stretches_;
  std::vector<Waves> waves_;
  std::vector<Window> windows_;
};

CopyKey whole_key(const Miniature& miniature);

/// Keys to score others against. Rows that are not set are blank.
class KeyTable {
 public:
  explicit KeyTable(std::size_t rows = 0);

  /// A multiple of KeyBlock::kRows.
  std::size_t size() const { return blocks_.size() * KeyBlock::kRows; }
  void set(std::size_t row, const CopyKey& key);

 private:
  friend class KeyScores;
  std::vector<KeyBlock> blocks_;
};

/// One thread's space for scoring keys.
class KeyScores {
 public:
  /// Calls visit(i) for each i below `count`, while the other members tell of key_of(i).
  template <class KeyOf, class Visit>
  void each(const KeyTable& table, std::size_t count, KeyOf key_of, Visit visit) {
    for (std::size_t first = 0; first < count; first += kKeysAtOnce) {
      const CopyKey* keys[kKeysAtOnce];
      for (std::size_t k = 0; k < kKeysAtOnce; ++k) {
        keys[k] = &key_of(first + k < count ? first + k : first);
      }
      score(table, keys);
      for (current_ = 0; current_ < kKeysAtOnce && first + current_ < count; ++current_) {
        visit(first + current_);
      }
    }
  }

  int of(std::size_t row) const { return scores_[current_ * rows_ + row]; }
  /// At least 0.
  int highest() const { return highest_[current_]; }
  /// The first row with the highest score, or 0 if all are negative.
  std::size_t best_row() { return list(highest()) > 0 ? listed_[0] : 0; }

  /// Calls visit(row) for the rows that score at least `floor`, and at least 0.
  template <class Visit>
  void each_reaching(int floor, Visit visit) {
    for (std::size_t i = 0, count = list(floor); i < count; ++i) {
      visit(listed_[i]);
    }
  }

 private:
  void score(const KeyTable& table, const CopyKey* const* keys);
  std::size_t list(int floor);

  std::size_t rows_ = 0, current_ = 0;
  std::vector<std::int16_t> scores_;
  std::vector<std::uint32_t> listed_;
  std::int16_t highest_[kKeysAtOnce] = {};
};

}  // namespace colorhist::detail
