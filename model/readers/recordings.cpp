#include "readers/recordings.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/forms.h"
#include "readers/json/chrome_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using Files = std::vector<std::string>;

struct Found {
    std::string path;
    Form form = Form::Unknown;
    std::optional<std::int64_t> rank;
};

/// TensorBoard writes many event files that hold only scalars.
bool holdsRunOrGraph(InputStream& stream)
{
    const std::string_view head = stream.peek(16 * limits::kMegabyte);
    return head.size() == 16 * limits::kMegabyte || text::contains(head, "/job:") ||
           text::contains(head, "_output_shapes") || text::contains(head, "dtype");
}

Found inspect(const std::string& path, Progress& progress)
{
    static const RE2 kRankInName(R"((?i)rank[-_]?(\d+))");
    Found found{path};
    try {
        if (std::error_code ignored; !fs::is_regular_file(path, ignored))
            return found;
        InputFile file(path, progress);
        found.form = detect(file, Effort::Browsing).form;
        if (found.form == Form::EventFile && !holdsRunOrGraph(file.stream()))
            found.form = Form::Unknown;
        if (found.form == Form::ChromeTrace)
            found.rank = statedRank(file.stream().peek(limits::kMegabyte));
        if (std::int64_t rank = 0; !found.rank && RE2::PartialMatch(text::baseName(path), kRankInName, &rank))
            found.rank = rank;
    } catch (const FileError&) {
        found.form = Form::Unknown;
    }
    return found;
}

class Folder {
public:
    Folder(const fs::path& folder, Progress& progress) : m_path(folder)
    {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
            progress.check();
            if (std::error_code ignored; !entry->is_directory(ignored))
                m_files.push_back(inspect(entry->path(), progress));
            else if (!entry->path().filename().string().starts_with('.'))
                subfolders.push_back(entry->path());
        }
        std::sort(subfolders.begin(), subfolders.end(), text::naturalLess);
        std::sort(m_files.begin(), m_files.end(),
                  [](const Found& a, const Found& b) { return text::naturalLess(a.path, b.path); });
    }

    template <class Test>
    Files filesWhere(Test test) const
    {
        Files files;
        for (const Found& found : m_files) {
            if (test(found.form))
                files.push_back(found.path);
        }
        return files;
    }
    Files filesOf(Form wanted) const
    {
        return filesWhere([&](Form form) { return form == wanted; });
    }

    Files graphs() const
    {
        for (const Form form : {Form::Graph, Form::MetaGraph, Form::SavedModel}) {
            // Every checkpoint has a `.meta` of the same graph.
            if (Files files = filesOf(form); !files.empty())
                return form == Form::Graph ? files : Files{files.back()};
        }
        return {};
    }

    /// Those with timings.
    std::vector<Files> recordings() const
    {
        std::vector<Files> result;
        for (const std::string& profile : filesOf(Form::ProfileProto))
            result.push_back({profile});
        const Files runs = filesWhere(isRun);
        if (Files parts = runs.empty() ? filesOf(Form::EventFile) : runs; result.empty() && !parts.empty()) {
            for (const Files& more : {graphs(), filesOf(Form::OpLog)})
                parts.insert(parts.end(), more.begin(), more.end());
            result.push_back(parts);
        }
        addTraces(result);
        return result;
    }

    Files subfolders;

private:
    bool isExportOfXSpace(const std::string& path) const
    {
        const std::string source = std::string(text::before(path, ".trace.json")) + ".xplane.pb";
        return std::any_of(m_files.begin(), m_files.end(),
                           [&](const Found& f) { return f.form == Form::XSpace && f.path == source; });
    }

    /// A profiler writes the XSpaces of one job into a folder of their own. PyTorch writes each rank's captures side
    /// by side, so the nth file of every rank is one recording.
    void addTraces(std::vector<Files>& result) const
    {
        std::vector<Files> captures;
        std::map<std::int64_t, std::size_t> capturesOfRank;
        for (const Found& found : m_files) {
            if (found.form != Form::ChromeTrace || isExportOfXSpace(found.path))
                continue;
            if (!found.rank) {
                result.push_back({found.path});
                continue;
            }
            const std::size_t capture = capturesOfRank[*found.rank]++;
            captures.resize(std::max(captures.size(), capture + 1));
            captures[capture].push_back(found.path);
        }
        result.insert(result.end(), captures.begin(), captures.end());
        const Files spaces = filesOf(Form::XSpace);
        if (!spaces.empty() && (result.empty() || m_path.parent_path().filename() == "profile"))
            return result.push_back(spaces);
        for (const std::string& space : spaces)
            result.push_back({space});
    }

    fs::path m_path;
    std::vector<Found> m_files;
};

std::string listOf(const std::string& folder, const std::vector<Recording>& recordings)
{
    std::string message = unicode::printable(
        fmt::format("{}: the folder holds {} recordings; name the files of one:", folder, recordings.size()));
    for (const Recording& recording : recordings) {
        message += "\n ";
        for (const std::string& file : recording.files)
            message += " " + unicode::printable(file);
    }
    return message;
}

} // namespace

SeveralRecordings::SeveralRecordings(const std::string& folder, std::vector<Recording> found)
    : FileError(listOf(folder, found)), recordings(std::move(found))
{
}

std::vector<Recording> findRecordings(const std::string& folder, Progress& progress)
{
    // TensorBoard's deepest layout is <log>/<run>/train/plugins/profile/<time>.
    constexpr int kMostLevels = 6;
    std::vector<Files> found;
    Files untimed;
    Files level{folder};
    for (int depth = 0; depth <= kMostLevels && !level.empty(); ++depth) {
        Files below;
        for (const std::string& path : level) {
            const Folder contents(path, progress);
            const std::vector<Files> here = contents.recordings();
            found.insert(found.end(), here.begin(), here.end());
            // TensorBoard keeps profiles in a folder beside event files that may hold only a graph.
            for (const std::string& subfolder : contents.subfolders) {
                if (here.empty() || fs::path(subfolder).filename() == "plugins")
                    below.push_back(subfolder);
            }
            if (depth == 0 && !contents.graphs().empty()) {
                untimed = contents.graphs();
                for (const std::string& log : contents.filesOf(Form::OpLog))
                    untimed.push_back(log);
            }
        }
        level = std::move(below);
    }
    if (found.empty() && !untimed.empty())
        found.push_back(untimed);
    std::vector<Recording> recordings;
    for (Files& files : found) {
        std::string title = fs::path(files.front()).lexically_relative(folder);
        if (files.size() > 1)
            title += fmt::format(" and {} more", files.size() - 1);
        recordings.push_back({title, std::move(files)});
    }
    return recordings;
}

std::vector<std::string> findCompanions(const std::string& file, Progress& progress)
{
    const Form form = inspect(file, progress).form;
    if (!isPart(form) || form == Form::EventFile)
        return {};
    const Folder folder(fs::absolute(file).parent_path(), progress);
    Files companions = isGraph(form) ? Files() : folder.graphs();
    for (const Files& more : {isRun(form) ? Files() : folder.filesWhere(isRun),
                              form == Form::OpLog ? Files() : folder.filesOf(Form::OpLog)})
        companions.insert(companions.end(), more.begin(), more.end());
    return companions;
}

bool areAdditions(const std::vector<std::string>& files, Progress& progress)
{
    return std::all_of(files.begin(), files.end(), [&](const std::string& file) {
        const Form form = inspect(file, progress).form;
        return isRun(form) || form == Form::OpLog;
    });
}

} // namespace opscope
