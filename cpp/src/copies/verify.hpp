// Decides whether one picture is a copy of another: lays it over that, and compares fine detail.
#pragma once

#include "copies/keys.hpp"
#include "copies/picture.hpp"

namespace colorhist::detail {

struct Verdict {
  float score = 0;
  bool recolored = false;
};

/// A picture, ready for others to be laid over it.
class Original {
 public:
  explicit Original(const Picture& picture);

  /// `guess` is roughly where `copy` lies in it. A score below `floor` may come back as 0.
  Verdict verify(const Picture& copy, const Pose& guess, double floor) const;

 private:
  Picture picture_;
  OuterPicture outer_;
};

/// The same with no guess, and with either picture as the crop of the other.
class Comparer {
 public:
  explicit Comparer(const Picture& picture);

  Verdict compare(const Picture& other, double floor) const;

 private:
  Picture picture_;
  Original original_;
  std::vector<CopyKey> keys_;
};

}  // namespace colorhist::detail
