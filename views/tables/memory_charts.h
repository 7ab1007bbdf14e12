// These functions turn a pool's figures into what the Memory tab's two charts draw.
#pragma once

#include "memory/memory_chart.h"
#include "memory/segment_map.h"
#include "query/figures/live_memory.h"
#include "widgets/area_chart.h"
#include "widgets/row_chart.h"

namespace opscope {

/// `chart` may cover only a part of the interval of `memory`. The axis across counts the profile's ticks.
AreaChart::Content contentOf(const MemoryChart& chart, const Profile& profile, const LiveMemory& memory);
RowChart::Content contentOf(const std::shared_ptr<const SegmentMap>& map, const IndexPtr& index);

} // namespace opscope
