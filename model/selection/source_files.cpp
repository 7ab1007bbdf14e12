#include "selection/source_files.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "query/measured_tree.h"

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

/// Says whether the line with this number has the recorded text, which is trimmed and may be cut short. Only text in
/// ASCII is compared, since Python may have decoded the file in another way.
bool hasLine(const std::vector<std::string>& lines, std::int32_t number, std::string_view recorded)
{
    const auto isAscii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
    if (recorded.empty() || !std::ranges::all_of(recorded, isAscii))
        return true;
    return number >= 1 && number <= std::ssize(lines) &&
           text::trimmed(lines[static_cast<std::size_t>(number) - 1]).starts_with(recorded);
}

/// Returns the time that the code view has for each line of the file, forward and backward together.
std::map<std::int32_t, double> microsByLineOf(const IndexPtr& index, StringId file, const Options& asked,
                                              const Progress& progress)
{
    Options options;
    options.step = asked.step;
    options.timeRange = asked.timeRange;
    options.orderBy = tellingOrderOf(&kCodeView, index->profile(), false);
    const MeasuredTree measured = measureTree(index, &kCodeView, options, progress);
    const MeasureValues* wall = measured.figures.valuesOf(&wallMeasure());
    std::map<std::int32_t, double> micros;
    // A line that recurs in a stack counts once, at its outermost place. The rows below that one follow it directly.
    std::map<std::int32_t, std::uint32_t> countedUpTo;
    for (const NodeId id : measured.tree->nodes.ids()) {
        const ViewTree::Node& node = measured.tree->nodes[id];
        const Frame* frame = node.frame ? &index->profile().frames[node.frame] : nullptr;
        if (frame == nullptr || frame->file != file || id.index < countedUpTo[frame->line])
            continue;
        countedUpTo[frame->line] = node.end;
        const double total =
            wall != nullptr ? wall->whole[id] : measured.figures.scale(measured.figures.total[id], Figure::Time);
        if (total > 0)
            micros[frame->line] += total;
    }
    return micros;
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

std::string findSourceBeside(const Profile& profile, std::string_view recorded)
{
    const fs::path wanted = fs::path(recorded).lexically_normal();
    if (profile.files.empty() || wanted.empty() || wanted.is_absolute() || *wanted.begin() == "..")
        return {};
    const fs::path path = fs::path(profile.files.front()).parent_path() / wanted;
    return isSaneFile(path) ? fs::absolute(path).string() : "";
}

SourceFile openSource(const IndexPtr& index, StringId file, const std::string& path, const Options& options,
                      const Progress& progress)
{
    const Profile& profile = index->profile();
    SourceFile source{isSaneFile(path) ? path : ""};
    if (!source.path.empty())
        source.lines = readLines(source.path);
    for (const Frame& frame : profile.frames) {
        if (frame.file != file)
            continue;
        if (frame.source)
            source.recordedLines[frame.line] = profile.strings[frame.source];
        else if (frame.function)
            source.recordedLines.emplace(frame.line, std::string("# in ").append(profile.strings[frame.function]));
        if (frame.isLine && !source.path.empty() && !hasLine(source.lines, frame.line, profile.strings[frame.source]))
            source.hasChanged = true;
    }
    source.microsByLine = microsByLineOf(index, file, options, progress);
    return source;
}

} // namespace opscope
