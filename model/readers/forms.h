#pragma once

#include "readers/bytes/input_file.h"

namespace opscope {

/// What a file holds. The parts of a tfprof recording come first, in the order in which they are applied.
enum class Form : std::uint8_t {
    Graph,
    MetaGraph,
    SavedModel,
    EventFile,
    RunMetadata,
    StepStats,
    OpLog,
    ProfileProto,
    XSpace,
    ChromeTrace,
    Empty,
    OtherJson,
    Unknown,
};

enum class Encoding : std::uint8_t { Binary, Text, Json, QuotedJson };

struct Detected {
    Form form = Form::Unknown;
    Encoding encoding = Encoding::Binary;
};

enum class Effort : std::uint8_t {
    /// For a file that the user named: look far, and take any JSON array for a trace.
    Named,
    /// For one of the many files in a folder.
    Browsing,
};

/// Tells the form by content, consuming no more than a byte order mark. Text is UTF-8 afterwards.
Detected detect(InputFile& file, Effort effort);

inline bool isGraph(Form form)
{
    return form <= Form::SavedModel;
}
inline bool isRun(Form form)
{
    return form == Form::RunMetadata || form == Form::StepStats;
}
/// A graph, a run, an event file or an op log.
inline bool isPart(Form form)
{
    return form <= Form::OpLog;
}
inline bool isTrace(Form form)
{
    return form == Form::XSpace || form == Form::ChromeTrace;
}
inline bool isReadable(Form form)
{
    return form < Form::Empty;
}

} // namespace opscope
