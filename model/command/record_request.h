#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opscope {

/// Begins the message by which `opscope record` says that the traces are complete, while the program may still run.
inline constexpr std::string_view kRecordedOpening = "recorded into ";

/// Holds what `opscope record` is asked to do.
struct RecordRequest {
    /// The program to run, followed by its arguments.
    std::vector<std::string> command;
    /// The folder for the traces. It is empty if opscope is to name one.
    std::string folder;
    std::int64_t steps = 5;
    /// The number of steps that pass before the recording. It is none if the recorder is to wait for steady steps.
    std::optional<std::int64_t> skip;
    std::string stepFunction;
    bool storesSource = true;
    bool recordsMemory = false;
    bool stopsProgram = false;
    bool printsDiagnosis = true;
    bool asksForHelp = false;
};

/// Reads the words after `record`. The command begins after `--`, or at the first word that is no option. Throws
/// `UsageError`.
RecordRequest parseRecordRequest(std::span<const std::string> words);

} // namespace opscope
