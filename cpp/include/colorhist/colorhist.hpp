// The whole public API.
#pragma once

#include "colorhist/binning.hpp"
#include "colorhist/color.hpp"
#include "colorhist/compare.hpp"
#include "colorhist/containing.hpp"
#include "colorhist/contents.hpp"
#include "colorhist/descriptor.hpp"
#include "colorhist/embed.hpp"
#include "colorhist/execution.hpp"
#include "colorhist/extract.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/image.hpp"
#include "colorhist/kmeans.hpp"
#include "colorhist/regions.hpp"
#include "colorhist/search.hpp"
#include "colorhist/transform.hpp"
#include "colorhist/words.hpp"
