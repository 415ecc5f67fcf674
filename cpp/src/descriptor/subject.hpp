// Fills the part of a descriptor that colorhist/subject.hpp lays out.
#pragma once

#include "colorhist/subject.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

/// `bins` are the picture's own.
Subject make_subject(const Thumbnail& picture, const BinTable& bins);

}  // namespace colorhist::detail
