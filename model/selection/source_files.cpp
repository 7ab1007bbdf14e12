#include "selection/source_files.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "query/figures/op_figures.h"
#include "steps/period.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestSourceBytes = 4 * limits::kMegabyte;

/// Says whether `path` is an ordinary file that is safe to read whole. Files under /proc claim a size of 0, and some
/// never end.
bool isSaneFile(const fs::path& path)
{
    std::error_code error;
    const std::uintmax_t size = fs::is_regular_file(path, error) ? fs::file_size(path, error) : 0;
    return !error && size > 0 && size <= kLargestSourceBytes &&
           !fs::canonical(path, error).string().starts_with("/sys/");
}

/// Returns how many parts two paths have in common at their ends, which is 2 for `/a/b/model.py` and `c/b/model.py`.
std::size_t sharedParts(const fs::path& a, const fs::path& b)
{
    std::size_t count = 0;
    auto partOfA = a.end();
    auto partOfB = b.end();
    while (partOfA != a.begin() && partOfB != b.begin()) {
        --partOfA;
        --partOfB;
        if (*partOfA != *partOfB)
            break;
        ++count;
    }
    return count;
}

std::vector<std::string> readLines(const std::string& path)
{
    constexpr std::size_t kMostCharacters = 1000;
    std::string content(kLargestSourceBytes, '\0');
    std::ifstream file(path, std::ios::binary);
    file.read(content.data(), std::ssize(content));
    content.resize(static_cast<std::size_t>(file.gcount()));
    std::vector<std::string> lines;
    for (std::string_view line : text::split(content, "\n")) {
        if (line.ends_with('\r'))
            line.remove_suffix(1);
        lines.push_back(unicode::shortened(unicode::repairedUtf8(line), kMostCharacters));
    }
    return lines;
}

} // namespace

std::string findSource(std::string_view recorded, const std::string& folder, const Progress& progress)
{
    constexpr int kMostEntries = 200'000;
    std::string slashed(recorded);
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    const fs::path wanted(slashed);
    std::string bestPath;
    std::size_t bestShared = 0;
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
    for (int seen = 1; !error && entry != fs::end(entry) && seen < kMostEntries; entry.increment(error), ++seen) {
        progress.check();
        const fs::path& path = entry->path();
        if (path.filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        const std::size_t shared = sharedParts(path, wanted);
        if (shared == 0 || shared < bestShared)
            continue;
        const std::string absolute = fs::absolute(path);
        if ((shared > bestShared || absolute.size() < bestPath.size()) && isSaneFile(path)) {
            bestPath = absolute;
            bestShared = shared;
        }
    }
    if (bestPath.empty() && wanted.is_absolute() && isSaneFile(wanted))
        return slashed;
    return bestPath;
}

SourceFile openSource(const ProfileIndex& index, StringId file, const std::string& path, const Options& options)
{
    const Profile& profile = index.profile();
    SourceFile source{isSaneFile(path) ? path : ""};
    if (!source.path.empty())
        source.lines = readLines(source.path);
    for (const Frame& frame : profile.frames) {
        if (frame.file != file)
            continue;
        if (frame.source)
            source.recordedLines.emplace(frame.line, profile.strings[frame.source]);
        else if (frame.function)
            source.recordedLines.emplace(frame.line, std::string("# in ").append(profile.strings[frame.function]));
    }

    const Period period(profile, options.step, options.timeRange);
    const auto figures = opFiguresOf(index, period, options.peaks);
    Column<StackId, double> totals(profile.stacks.size());
    for (const OpId op : profile.ops.ids()) {
        if (const StackId stack = profile.codeStack(op))
            totals[stack] += period.scale()((*figures)[op], Figure::Time);
    }
    // A stack comes after its parent, so going backwards completes each total before it is passed up.
    for (StackId stack(totals.size() - 1); stack; --stack.index) {
        if (const StackId parent = profile.stacks[stack].parent)
            totals[parent] += totals[stack];
    }
    // A line that recurs in a stack counts once, at its outermost place. `callers` skips the frames of other files.
    constexpr int kMostCallers = 256;
    const auto frameOf = [&](StackId stack) { return profile.frames[profile.stacks[stack].frame]; };
    Column<StackId, StackId> callers(totals.size());
    for (const StackId stack : totals.ids()) {
        const StackId parent = profile.stacks[stack].parent;
        callers[stack] = !parent || frameOf(parent).file == file ? parent : callers[parent];
        if (frameOf(stack).file != file || totals[stack] == 0)
            continue;
        StackId caller = callers[stack];
        for (int level = 0; caller && level < kMostCallers && frameOf(caller).line != frameOf(stack).line; ++level)
            caller = callers[caller];
        if (!caller || frameOf(caller).line != frameOf(stack).line)
            source.microsByLine[frameOf(stack).line] += totals[stack];
    }
    return source;
}

} // namespace opscope
