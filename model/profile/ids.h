#pragma once

#include "base/column.h"
#include "base/wide.h"

namespace opscope {

/// A time or a duration, in the unit that `Profile::ticksPerMicro` gives.
using Ticks = std::int64_t;

struct Interval {
    Ticks start = 0;
    Ticks end = 0;

    Ticks length() const { return end - start; }
};

using StringId = Id<struct StringTag>;
using ListId = Id<struct ListTag>;
using PathId = Id<struct PathTag>;
using FrameId = Id<struct FrameTag>;
using StackId = Id<struct StackTag>;
using OpId = Id<struct OpTag>;
using SliceId = Id<struct SliceTag>;
using LaneId = Id<struct LaneTag>;
using DeviceId = Id<struct DeviceTag>;
using RankId = Id<struct RankTag>;
using GpuId = Id<struct GpuTag>;
using StepId = Id<struct StepTag>;
using CounterId = Id<struct CounterTag>;
using ArgumentsId = Id<struct ArgumentsTag>;
using DetailsId = Id<struct DetailsTag>;
using ShapeId = Id<struct ShapeTag>;
using SignatureId = Id<struct SignatureTag>;
using LaunchConfigId = Id<struct LaunchConfigTag>;
using CopyId = Id<struct CopyTag>;
using StatedCostId = Id<struct StatedCostTag>;
using CapturedCallId = Id<struct CapturedCallTag>;
using CollectiveId = Id<struct CollectiveTag>;

} // namespace opscope
