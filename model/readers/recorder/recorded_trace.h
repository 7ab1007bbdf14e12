#pragma once

#include "readers/trace/events.h"

#include <functional>

namespace opscope {

/// Calls `map`, which gives the sorted events their meaning, and adds what `opscope record` has stored in the trace.
/// `recorderData` is that data as JSON, or none for any other trace.
void mapWithRecorderData(Events& events, const std::optional<std::string>& recorderData,
                         const std::function<void()>& map);

} // namespace opscope
