#include "terminal/record.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "readers/folders/folder_tree.h"
#include "terminal/child_process.h"
#include "terminal/commands.h"
#include "terminal/recorder_messages.h"

#include <boost/dll/runtime_symbol_info.hpp>
#include <fmt/chrono.h>
#include <unistd.h>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Returns the folder with the recorder's sitecustomize.py. It lies relative to the program, installed or not.
std::string recordersBootFolder()
{
    std::error_code error;
    const fs::path programFolder = boost::dll::program_location(error).parent_path();
    for (const fs::path& prefix : {programFolder, programFolder.parent_path()}) {
        const std::string folder = prefix / "lib/python3/dist-packages/opscope/recorder/boot";
        if (fs::exists(fs::path(folder) / "sitecustomize.py", error) && !text::contains(folder, ":"))
            return folder;
    }
    throw FileError(unicode::printable(
        fmt::format("{}: the recorder is not installed beside this program, or its path has a colon in it",
                    programFolder.string())));
}

void refuseEarlierRecording(const std::string& folder)
{
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        return;
    Progress progress;
    const Listing listing = FolderTree(progress).list(folder, SearchDepth::Head);
    const bool hasProfile = std::ranges::any_of(listing.files, [](const Found& file) { return file.detected.format; });
    if (hasProfile || fs::exists(fs::path(folder) / "capture_traces", ignored)) {
        throw FileError(unicode::printable(
            fmt::format("{}: the folder already holds a recording, so nothing was run; name another", folder)));
    }
}

/// Holds the folder that the traces go into.
struct Destination {
    std::string folder;
    bool isNew = false;
    std::error_code error;
};

Destination makeFolder(const std::string& asked)
{
    Destination made{asked};
    if (!asked.empty()) {
        made.isNew = fs::create_directories(asked, made.error);
        return made;
    }
    const std::time_t now = std::time(nullptr);
    std::tm localTime{};
    ::localtime_r(&now, &localTime);
    const std::string stem = fmt::format("opscope-{:%Y-%m-%d-%H%M%S}", localTime);
    for (int number = 1; !made.isNew && (!made.error || made.error == std::errc::file_exists); ++number) {
        made.folder = number == 1 ? stem : fmt::format("{}-{}", stem, number);
        made.isNew = fs::create_directory(made.folder, made.error);
    }
    return made;
}

/// Sets the variables that resources/python/opscope/recorder reads. The command inherits them.
void putRecorderInEnvironment(const RecordRequest& request, const std::string& folder, const std::string& bootFolder,
                              const RecorderMessages& messages)
{
    const auto set = [](const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); };
    const char* const ownPath = std::getenv("PYTHONPATH");
    set("PYTHONPATH", ownPath != nullptr && *ownPath != '\0' ? fmt::format("{}:{}", bootFolder, ownPath) : bootFolder);
    set("OPSCOPE_RECORD_FOLDER", fs::absolute(folder));
    set("OPSCOPE_RECORD_MESSAGES", messages.path());
    set("OPSCOPE_RECORD_STEP_FUNCTION", request.stepFunction);
    set("OPSCOPE_RECORD",
        fmt::format(R"({{"steps":{},"skip":{},"stores_source":{},"records_memory":{},"stops_program":{}}})",
                    request.steps, request.skip ? std::to_string(*request.skip) : "null", request.storesSource,
                    request.recordsMemory, request.stopsProgram));
}

/// Says whether the folder has a trace. The messages cannot tell, since ranks on other machines send none.
bool holdsTrace(const std::string& folder)
{
    std::error_code ignored;
    return std::ranges::any_of(fs::directory_iterator(folder, ignored), [](const fs::directory_entry& entry) {
        const std::string name = entry.path().filename();
        return name.ends_with(".pt.trace.json") || name.ends_with(".xplane.pb");
    });
}

void printDiagnosis(const std::string& folder)
{
    // The command has ended, and its standard output stays as it has left it.
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    std::fputs("\n", stderr);
    guarded([&] { return runOnce({.verb = Command::Verb::Advise, .inputs = {{folder}}}, {}); });
    std::fputs("\n", stderr);
    say(unicode::printable(fmt::format("to see each line and the timeline, run: opscope {}", joinWords({folder}))));
}

/// Runs the command and tells what the recorder does. If there is a trace in the end, it prints the diagnosis.
Ending recordInto(const Destination& destination, const RecordRequest& request, const std::string& bootFolder)
{
    RecorderMessages messages;
    putRecorderInEnvironment(request, destination.folder, bootFolder, messages);
    bool hasAnnounced = false;
    const auto announce = [&] {
        const std::string steps = messages.savedSteps().empty() ? "" : ": " + messages.savedSteps();
        if (!std::exchange(hasAnnounced, true))
            say(fmt::format("{}{}{}", kRecordedOpening, unicode::printable(destination.folder), steps));
    };
    const auto tellNews = [&] {
        for (const std::string& words : messages.readNew())
            say(words);
        if (messages.isComplete())
            announce();
    };
    const Ending ending = runInOwnPlace(request.command, tellNews);
    tellNews();
    if (holdsTrace(destination.folder)) {
        announce();
        if (request.printsDiagnosis)
            printDiagnosis(destination.folder);
    } else if (!messages.hasToldFailure()) {
        say(std::string(kNothingRecorded) + messages.whyNothingWasRecorded(request));
    }
    return ending;
}

} // namespace

int runRecord(const RecordRequest& request)
{
    // A shell ends with these if it cannot find a command, or cannot run it.
    constexpr int kNotFound = 127;
    constexpr int kCannotRun = 126;
    const std::string bootFolder = recordersBootFolder();
    refuseEarlierRecording(request.folder);
    const Destination destination = makeFolder(request.folder);
    Ending ending;
    try {
        if (destination.error) {
            say(unicode::printable(fmt::format("{}: {}; the command runs, but nothing is recorded", destination.folder,
                                               destination.error.message())));
            ending = runInOwnPlace(request.command, [] {});
        } else {
            ending = recordInto(destination, request, bootFolder);
        }
    } catch (const CannotStart& error) {
        say(unicode::printable(error.what()));
        ending.status = error.code() == std::errc::no_such_file_or_directory ? kNotFound : kCannotRun;
    }
    // This removes only a folder that is empty.
    if (std::error_code ignored; destination.isNew)
        fs::remove(destination.folder, ignored);
    return endLikewise(ending);
}

} // namespace opscope
