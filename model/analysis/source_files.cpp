#include "analysis/source_files.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestSourceBytes = 4 * limits::kMegabyte;

/// Files under /proc claim a size of 0, and some never end.
bool isSaneFile(const fs::path& path)
{
    std::error_code error;
    const std::uintmax_t size = fs::is_regular_file(path, error) ? fs::file_size(path, error) : 0;
    return !error && size > 0 && size <= kLargestSourceBytes &&
           !fs::canonical(path, error).string().starts_with("/sys/");
}

std::size_t sharedParts(const fs::path& a, const fs::path& b)
{
    std::size_t count = 0;
    auto x = a.end();
    for (auto y = b.end(); x != a.begin() && y != b.begin() && *--x == *--y;)
        ++count;
    return count;
}

std::vector<std::string> readLines(const std::string& path)
{
    std::string content(kLargestSourceBytes, '\0');
    std::ifstream file(path, std::ios::binary);
    content.resize(static_cast<std::size_t>(file.read(content.data(), std::ssize(content)).gcount()));
    std::vector<std::string> lines;
    for (std::string_view line : text::split(content, "\n")) {
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        lines.push_back(unicode::shortened(unicode::repairedUtf8(line), 1000));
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
    std::pair<std::size_t, std::string> best;
    std::error_code error;
    int seen = 0;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
         !error && entry != end && ++seen < kMostEntries; entry.increment(error)) {
        progress.check();
        const fs::path& path = entry->path();
        if (path.filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        const std::size_t shared = sharedParts(path, wanted);
        const bool isBetter =
            shared > best.first || (shared == best.first && path.string().size() < best.second.size());
        if (isBetter && isSaneFile(path))
            best = {shared, fs::absolute(path)};
    }
    return best.second.empty() && wanted.is_absolute() && isSaneFile(wanted) ? slashed : best.second;
}

SourceFile openSource(const ProfileIndex& index, StringId file, const std::string& path, const Options& options)
{
    const Profile& profile = index.profile();
    SourceFile source{isSaneFile(path) ? path : ""};
    if (!source.path.empty())
        source.lines = readLines(source.path);
    for (const Frame& frame : profile.frames) {
        if (frame.file == file && (frame.source || frame.function))
            source.recordedLines.emplace(frame.line,
                                         frame.source ? std::string(profile.strings[frame.source])
                                                      : std::string("# in ").append(profile.strings[frame.function]));
    }

    const Period period(profile, options.step, options.timeRange);
    const auto figures = index.opFigures(period);
    Column<StackId, double> totals(profile.stacks.size());
    for (const OpId op : profile.ops.ids()) {
        if (const StackId stack = profile.codeStack(op))
            totals[stack] += period.scale()((*figures)[op], Figure::Time);
    }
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
