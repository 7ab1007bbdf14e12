#pragma once

#include "command/answer.h"
#include "command/command.h"
#include "load/reduce.h"

#include <functional>

namespace opscope {

enum ExitStatus : int { kSuccess = 0, kBadFile = 1, kBadUsage = 2, kRegression = 3, kInterrupted = 130 };

/// Draws a view, or the summary, into the file that its options name. Only the window's code can do that.
using PictureWriter = std::function<void(const Question&, bool isSummary)>;

/// Holds the loaded inputs of a command. `baseline` is null if the command names none.
struct Recordings {
    IndexPtr index;
    IndexPtr baseline;
};

/// Prints a line on standard error, after the program's name.
void say(std::string_view message);
/// Runs `work`, and turns what it throws into a message on standard error and an exit status.
int guarded(const std::function<int()>& work);
/// Loads the inputs and prints their notes on standard error. Returns null if there are no inputs.
IndexPtr loadAndPrintNotes(const Inputs& inputs, const ReadSettings& settings, Reducing reducing = Reducing::Never);
/// Does the same for a baseline, whose notes say that they are the baseline's.
IndexPtr loadBaselineAndPrintNotes(const Inputs& inputs);
/// Returns the recordings with the steps that `stepMarker` gives, or unchanged if it is empty. Throws `UsageError`.
Recordings withSteps(const Recordings& recordings, const std::string& stepMarker);
/// Runs a report or `advise` on recordings that are already loaded, and returns the exit status.
int runOn(const Recordings& recordings, const Command& command, const PictureWriter& writePicture);
/// Runs the command's query on a recording that is already loaded.
int runQueryOn(const IndexPtr& index, const Command& command);
/// Checks the command's query, loads the inputs and runs it.
int runQuery(const Command& command);
/// Writes the digests of the command's inputs.
int runReduce(const Command& command);

/// Loads the command's inputs, then runs it.
int runOnce(const Command& command, const PictureWriter& writePicture);

} // namespace opscope
