#pragma once

#include "base/column.h"
#include "base/wide.h"

namespace opscope {

/// A time or a duration, in the unit that `Profile::ticksPerMicro` gives.
using Ticks = std::int64_t;

using StringId = Id<struct StringTag>;
using ListId = Id<struct ListTag>;
using PathId = Id<struct PathTag>;
using FrameId = Id<struct FrameTag>;
using StackId = Id<struct StackTag>;
using OpId = Id<struct OpTag>;
using RunId = Id<struct RunTag>;
using LaneId = Id<struct LaneTag>;
using DeviceId = Id<struct DeviceTag>;
using StepId = Id<struct StepTag>;
using CounterId = Id<struct CounterTag>;
using ArgumentsId = Id<struct ArgumentsTag>;

} // namespace opscope
