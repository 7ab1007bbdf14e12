#pragma once

#include "profile/notes.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// The name under which the data stands in a trace: a member of a Chrome trace, or a stat of a plane of an XSpace.
inline constexpr std::string_view kRecorderDataName = "opscopeRecording";

/// Holds what `opscope record` has added to a trace. docs/stored-formats.md describes the format. All positions are
/// valid, and a module comes after its parent.
struct RecorderData {
    struct Place {
        std::string file;
        /// The line is 0 if it is not known.
        std::int32_t line = 0;
        std::string function;
        std::string source;
    };
    /// Says that a function has come to a place. The time counts from 1970.
    struct LineEvent {
        std::int64_t nanos = 0;
        std::size_t place = 0;
    };
    struct Module {
        std::optional<std::size_t> parent;
        std::string name;
        /// What the trace calls the module, such as `Linear_3`. It is empty if the module did not run.
        std::string label;
    };
    struct Parameter {
        std::size_t module = 0;
        std::string name;
        std::vector<std::int64_t> shape;
        std::int64_t elementCount = 1;
        bool isTrainable = false;
    };

    std::string host;
    /// A text such as `PyTorch 2.10.0, Python 3.12.3`.
    std::string versions;
    /// Says what a step is, as in `each call of SGD.step`.
    std::string step;
    /// The number of a last step that the end of the recording has cut short.
    std::optional<std::int64_t> unfinishedStep;
    std::vector<Place> places;
    /// The first lines of the functions that were running as the recording began, outermost first. The first
    /// `lastingCount` of them were still running at its end.
    std::vector<std::size_t> runningPlaces;
    std::size_t lastingCount = 0;
    std::vector<LineEvent> lineEvents;
    std::vector<Module> modules;
    std::vector<Parameter> parameters;
    std::vector<std::vector<double>> unprofiledMicros;
};

/// Reads the data from its JSON. The trace is whole without it, so data that is damaged, or of a later version, gives
/// none and a note.
std::optional<RecorderData> parseRecorderData(std::string_view json, Notes& notes);

} // namespace opscope
