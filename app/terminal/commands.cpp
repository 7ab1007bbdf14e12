#include "terminal/commands.h"

#include "base/unicode.h"
#include "base/units.h"
#include "compare/differences.h"
#include "compare/gate.h"
#include "load/load.h"
#include "load/step_marker.h"
#include "query/figures/cost_figures.h"
#include "query/figures/reduced_kernels.h"
#include "ranks/job.h"
#include "readers/device_file.h"
#include "terminal/interruption.h"
#include "writers/output.h"
#include "writers/writers.h"

#include <fmt/format.h>
#include <unistd.h>

namespace opscope {
namespace {

using Format = Output::Format;

/// Returns the user's device table, or prints a note and returns null if it cannot be read. A damaged table must not
/// stop a report that may have no use for it.
std::shared_ptr<const DeviceTable> userDevices()
{
    try {
        return std::make_shared<const DeviceTable>(readDeviceFile(userDevicesPath()));
    } catch (const FileError& error) {
        say(fmt::format("note: {}; its devices were left out", error.what()));
        return nullptr;
    }
}

IndexPtr loadWithNotes(const Inputs& inputs, const ReadSettings& settings, Reducing reducing, std::string_view prefix)
{
    if (inputs.empty())
        return nullptr;
    Interruptible work;
    auto profile = loadOrReduce(inputs, reducing, work.progress, settings);
    work.hideProgress();
    for (const std::string& note : profile->notes.texts())
        say(fmt::format("note: {}{}", prefix, note));
    return std::make_shared<const ProfileIndex>(std::move(profile));
}

void advise(const Question& question, Interruptible& work)
{
    const Output& output = question.options.output;
    if (output.format != Format::Text && output.format != Format::Json && output.format != Format::None)
        throw UsageError("advise writes text, json, html or png");
    const Summary summary = summarize(question, work.progress);
    work.hideProgress();
    writeOutput(summary, output, work.progress);
}

void report(const Question& question, Interruptible& work)
{
    const Profile& profile = question.index->profile();
    const Output& output = question.options.output;
    checkOutput(profile, question.view, question.options);
    // tfprof refuses to write a timeline of its one list, the op view, and so does opscope.
    if (question.view->isTfprofs && question.view->isList() && output.format == Format::Timeline)
        throw UsageError("the op view has no timeline; use graph, or code or scope for a flame chart");
    const Report result = answer(question, work.progress);
    for (const std::string& note : result.ownNotes)
        say("note: " + note);
    if (output.file.empty())
        work.hideProgress();
    work.progress.begin("Writing", 0);
    writeOutput(result, work.progress);
    work.hideProgress();
    if (result.prediction && output.format != Format::Text && output.format != Format::Json)
        say(unicode::printable(describe(*result.prediction)));
    const bool hasDefaultDepth = question.options.maxDepth == Options().maxDepth;
    if (question.view->isTimeline() && output.format == Format::Timeline && hasDefaultDepth && result.isCutByDepth())
        say("note: ops below the default -max_depth were left out of the timeline; -max_depth all keeps them");
    if (const std::string missing = describeMissingFlops(result); !missing.empty() && output.format == Format::Text)
        say("note: " + missing);
    if (output.format != Format::Text || question.view->emptyStateFor == nullptr)
        return;
    if (const std::optional<View::EmptyState> emptyState = question.view->emptyStateFor(profile))
        say(fmt::format("note: {}. {}", emptyState->title, emptyState->advice));
}

int judge(const Question& question, const Command& command, const Progress& progress)
{
    const Judgement judgement =
        judgeGrowth(question, command.failOn.value_or(usualGate(question)), *command.failAbove, progress);
    if (!judgement.words.empty())
        say((judgement.isRegression ? "regression: " : "note: ") + judgement.words);
    return judgement.isRegression ? kRegression : kSuccess;
}

/// The recordings are never freed. The process is about to end, and freeing a large profile takes a noticeable time.
Recordings keptUntilExit(Recordings recordings)
{
    static const Recordings* kept = nullptr;
    kept = new Recordings(std::move(recordings));
    return *kept;
}

/// Runs `work`, and has any mistake in the command's query shown at its place.
template <class Work>
auto showingMistakeIn(const Command& command, Work work)
{
    try {
        return work();
    } catch (const QueryError& error) {
        throw UsageError(describeAtItsPlace(error, *command.query));
    }
}

} // namespace

void say(std::string_view message)
{
    std::fputs(fmt::format("opscope: {}\n", message).c_str(), stderr);
}

int guarded(const std::function<int()>& work)
{
    try {
        return work();
    } catch (const UsageError& error) {
        say(error.what());
        return kBadUsage;
    } catch (const Cancelled&) {
        say("interrupted");
        return kInterrupted;
    } catch (const std::bad_alloc&) {
        std::fputs("opscope: there is not enough memory\n", stderr);
        return kBadFile;
    } catch (const std::system_error& error) {
        say(error.code() == std::errc::resource_unavailable_try_again ? "there is not enough memory to start a thread"
                                                                      : error.what());
        return kBadFile;
    } catch (const std::exception& error) {
        say(error.what());
        return kBadFile;
    }
}

IndexPtr loadAndPrintNotes(const Inputs& inputs, const ReadSettings& settings, Reducing reducing)
{
    return loadWithNotes(inputs, settings, reducing, "");
}

IndexPtr loadBaselineAndPrintNotes(const Inputs& inputs)
{
    return loadWithNotes(inputs, {.keepArguments = false}, Reducing::Never, kBaselineNotePrefix);
}

Recordings withSteps(const Recordings& recordings, const std::string& stepMarker)
{
    if (stepMarker.empty())
        return recordings;
    Interruptible work;
    work.progress.begin("Finding the steps", 0);
    const auto stepped = [&](const IndexPtr& index) {
        return index ? withStepMarker(*index, stepMarker, work.progress) : nullptr;
    };
    return {stepped(recordings.index), stepped(recordings.baseline)};
}

int runOn(const Recordings& recordings, const Command& command, const PictureWriter& writePicture)
{
    Question question{recordings.index, recordings.baseline, command.view, command.options};
    question.options.peaks.devices = userDevices();
    if (command.failAbove && !question.compares())
        throw UsageError("--fail_above needs --baseline, -baseline_step or -baseline_account_type_regexes");
    if (command.failOn && !command.failAbove && question.compares())
        throw UsageError("-fail_on needs --fail_above, which gives the limit");
    refuseToOverwriteInput(question, command.options.output.file);
    for (const std::string& warning : warningsOf(question))
        say("note: " + warning);
    Interruptible work;
    work.progress.begin("Summing", 0);
    if (command.options.output.format == Format::Png) {
        answer(question, work.progress);
        writePicture(question, command.verb == Command::Verb::Advise);
    } else if (command.options.output.format == Format::Html) {
        if (command.options.output.file.empty())
            work.hideProgress();
        writeHtmlOutput(question, command.verb == Command::Verb::Report, work.progress);
    } else if (command.verb == Command::Verb::Advise) {
        advise(question, work);
    } else {
        report(question, work);
    }
    work.hideProgress();
    return command.failAbove ? judge(question, command, work.progress) : kSuccess;
}

int runQueryOn(const IndexPtr& index, const Command& command)
{
    SqlQuery query{index, *command.query, command.options.peaks};
    query.peaks.devices = userDevices();
    const Output& output = command.options.output;
    refuseToOverwriteInput({index}, output.file);
    Interruptible work;
    work.progress.begin("Querying", 0);
    // Rows are printed as they come.
    if (output.file.empty())
        work.hideProgress();
    showingMistakeIn(command, [&] { writeOutput(query, output, work.progress); });
    return kSuccess;
}

int runQuery(const Command& command)
{
    if (command.inputs.empty())
        throw UsageError("no profile was given; see opscope --help");
    checkQueryOutput(command.options.output);
    requireWritable(command.options.output.file);
    // A mistake is found before a long load, and the arguments are kept only if the query reads them.
    const bool readsArguments =
        showingMistakeIn(command, [&] { return SqlStatement({.text = *command.query}, Progress()).readsArguments(); });
    const Recordings loaded =
        keptUntilExit({loadAndPrintNotes(command.inputs, {.keepArguments = readsArguments, .keepForSql = true})});
    return runQueryOn(withSteps(loaded, command.stepMarker.value_or("")).index, command);
}

int runReduce(const Command& command)
{
    const Output& output = command.options.output;
    if (command.inputs.empty())
        throw UsageError("no profile was given; see opscope --help");
    if (output.format != Format::Text || (output.file.empty() && ::isatty(STDOUT_FILENO) != 0))
        throw UsageError("a digest is binary; give -output file:outfile=FILE, or redirect standard output");
    if (command.stepMarker)
        throw UsageError("a digest keeps the recording's own steps, so reduce takes no -step_marker");
    requireWritable(output.file);
    const IndexPtr index = loadAndPrintNotes(command.inputs, {.keepArguments = false}, Reducing::Always);
    refuseToOverwriteInput({index}, output.file);
    Interruptible work;
    writeFile(output.file, work.progress, [&](Sink& sink) { writeDigests(index->profile(), sink); });
    return kSuccess;
}

int runOnce(const Command& command, const PictureWriter& writePicture)
{
    if (command.inputs.empty())
        throw UsageError("no profile was given; see opscope --help");
    requireWritable(command.options.output.file);
    // A comparison tests changes against the noise between steps. That takes the slices, so digests are not enough.
    const bool needsOnlyDigests = command.verb == Command::Verb::Report && command.baseline.empty() &&
                                  !command.stepMarker && command.options.output.format != Format::Html &&
                                  canAnswerFromDigests(*command.view, command.options);
    const ReadSettings settings{.keepArguments = command.options.output.format == Format::Timeline,
                                .keepKernelDigests = !needsOnlyDigests || command.view->rows == View::Rows::Kernels ||
                                                     command.options.output.format == Format::Png};
    const Recordings loaded = keptUntilExit(
        {loadAndPrintNotes(command.inputs, settings, needsOnlyDigests ? Reducing::AnyJob : Reducing::Never),
         loadBaselineAndPrintNotes(command.baseline)});
    return runOn(withSteps(loaded, command.stepMarker.value_or("")), command, writePicture);
}

} // namespace opscope
