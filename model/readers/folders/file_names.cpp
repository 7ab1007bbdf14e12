#include "readers/folders/file_names.h"

#include "base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <filesystem>

namespace opscope {
namespace {

namespace fs = std::filesystem;

std::string rankInName(const std::string& name)
{
    static const RE2 kRank(R"((?i)rank[-_]?(\d+))");
    // SGLang numbers a process once for each kind of parallelism.
    static const RE2 kParallel(R"((?:^|[-_.])(TP-\d+(?:-(?:DP|PP|EP)-\d+)*))");
    if (std::int64_t rank = 0; RE2::PartialMatch(name, kRank, &rank))
        return fmt::format("rank{}", rank);
    std::string label;
    RE2::PartialMatch(name, kParallel, &label);
    return label;
}

} // namespace

std::string rankInPath(const std::string& path)
{
    // TensorBoard's layout puts three folders between a rank's own and its file.
    constexpr int kMostFoldersUp = 4;
    static const RE2 kRankFolder(R"((?i)(?:.*[-_.])?rank[-_]?(\d+)|(?:worker|gpu|tp)[-_]?(\d+))");
    fs::path rest(path);
    if (std::string rank = rankInName(rest.filename()); !rank.empty())
        return rank;
    for (int up = 0; up < kMostFoldersUp; ++up) {
        rest = rest.parent_path();
        const std::string folder = rest.filename();
        if (RE2::FullMatch(folder, kRankFolder)) {
            const std::string rank = rankInName(folder);
            return rank.empty() ? folder : rank;
        }
    }
    return {};
}

std::string workerInName(const std::string& path)
{
    static const RE2 kWorker(R"((?i)(?:^|[-_.])(worker[-_]?\d+))");
    std::string worker;
    RE2::PartialMatch(text::baseName(path), kWorker, &worker);
    return worker;
}

bool isNamedLikeTrace(const std::string& path)
{
    static const RE2 kTrace(R"((?i)^(?:[^.].*(\.trace\.json|\.xplane\.pb))"
                            R"(|([^.].*)?(rank|worker|trace|tp)[-_]?\d+[^/]*\.json)(\.(gz|zst|xz|bz2|lz4))?$)");
    return RE2::PartialMatch(text::baseName(path), kTrace);
}

} // namespace opscope
