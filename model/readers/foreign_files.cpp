#include "readers/foreign_files.h"

#include "base/json_text.h"
#include "base/remote_path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "readers/protobuf/wire_detection.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace opscope {
namespace {

using namespace std::string_view_literals;

struct Magic {
    std::string_view magic;
    std::string_view description;
    bool isProfile = false;
};

constexpr std::array kMagics{
    Magic{"NVR\0"sv,
          "it is a report of Nsight Compute, which measures single kernels and has no timeline; record the run "
          "with Nsight Systems or PyTorch's profiler",
          true},
    Magic{"\x37\x7F\x06", kWriteAheadLog},
    Magic{"7z\xBC\xAF\x27\x1C", "it is a 7z archive; unpack it, or pack its files as zip or tar"},
    Magic{"Rar!\x1A\x07", "it is a RAR archive; unpack it, or pack its files as zip or tar"},
    Magic{"\x89HDF\r\n", "it is an HDF5 file; if nsys wrote it, export the report with --type sqlite instead"},
    Magic{"PAR1\x15", "it is a Parquet table; if nsys wrote it, export the report with --type sqlite instead"},
};

std::string describeNsightReport(const std::string& path)
{
    const std::string what = "it is a report of Nsight Systems, whose format is private";
    if (const std::optional<RemotePath> remote = remotePathOf(originalOf(path))) {
        const std::string command = joinWords(nsightExportCommand(remote->path, nsightExportOf(remote->path)));
        return fmt::format("{}; run `{}` on that host and open the result", what, unicode::printable(command));
    }
    const std::string exported = nsightExportOf(path);
    if (std::error_code ignored; std::filesystem::is_regular_file(exported, ignored))
        return fmt::format("{}; open {}, which `nsys export` has made of it", what, unicode::printable(exported));
    return fmt::format("{}; run `{}` and open the result", what,
                       unicode::printable(joinWords(nsightExportCommand(path, exported))));
}

/// Says whether the path names one of XProf's tables. Nothing in their content tells them from other messages.
bool isXprofTable(const std::string& path)
{
    const auto endsWith = [&](std::string_view suffix) { return path.ends_with(suffix); };
    const auto suffixes = {".input_pipeline.pb", ".kernel_stats.pb", ".overview_page.pb", ".tensorflow_stats.pb",
                           ".op_stats.pb",       ".hlo_proto.pb",    ".tracetable"};
    return std::ranges::any_of(suffixes, endsWith);
}

constexpr std::string_view kXprofTable = "it is a table that XProf (TensorBoard's profiler) has derived from a "
                                         "recording; open the .xplane.pb file beside it, or its folder";

/// Says whether `head` starts a trace of TensorFlow 1.14 to 2.1. Such a trace is a map of devices, each with a name and
/// a map of named resources.
bool isTensorFlow2Trace(std::string_view head)
{
    const bool hasNames =
        wire::holdsText(wire::fieldAt(head, {1, 2, 1})) && wire::holdsText(wire::fieldAt(head, {1, 2, 3, 2, 1}));
    const bool hasDeviceIdOrTime =
        wire::holdsVarint(wire::fieldAt(head, {1, 2, 2})) || wire::holdsVarint(wire::fieldAt(head, {4, 9}));
    return hasNames && hasDeviceIdOrTime;
}

/// Says whether `head` starts a Perfetto trace, which is a list of packets that have a sequence id, a time or a track.
/// In tfprof's messages a name comes first instead.
bool isPerfettoTrace(std::string_view head)
{
    constexpr int kTimestamp = 8;
    constexpr int kSequenceId = 10;
    constexpr int kTrackDescriptor = 60;
    if (!head.starts_with('\n') || wire::holdsText(wire::fieldAt(head, {1, 1})) ||
        wire::holdsText(wire::fieldAt(head, {1, 2})))
        return false;
    return wire::holdsVarint(wire::fieldAt(head, {1, kSequenceId})) ||
           wire::holdsVarint(wire::fieldAt(head, {1, kTimestamp})) ||
           wire::holdsMessage(wire::fieldAt(head, {1, kTrackDescriptor}));
}

bool isJsonLines(std::string_view head)
{
    const json::Scan first = json::scanValue(head, 0);
    const bool fillsOneLine = first.outcome == json::Scan::Outcome::Valid && head.find('\n') >= first.end;
    return head.starts_with('{') && fillsOneLine && head.substr(json::skipBlanks(head, first.end)).starts_with('{');
}

/// Says whether the text looks like a table, in that its first two lines have several columns.
bool isTable(std::string_view head)
{
    const std::string_view titles = text::before(head, "\n");
    const std::string_view row = text::before(text::after(head, "\n"), "\n");
    if (!unicode::isUtf8(titles) || text::contains(titles, "\0"sv))
        return false;
    return std::ranges::any_of(",;\t"sv, [&](char separator) {
        const auto separatorCount = std::ranges::count(titles, separator);
        return separatorCount >= 2 && std::ranges::count(row, separator) >= separatorCount;
    });
}

} // namespace

bool isNsightReport(std::string_view head)
{
    return head.starts_with("NVIDIA Tegra Profiler Report");
}

std::string nsightExportOf(const std::string& reportPath)
{
    return std::filesystem::path(reportPath).replace_extension(".sqlite");
}

std::vector<std::string> nsightExportCommand(const std::string& reportPath, const std::string& exportPath)
{
    return {"nsys", "export", "--type", "sqlite", "--output", exportPath, reportPath};
}

std::optional<ForeignFile> foreignBinary(std::string_view head, const std::string& path)
{
    for (const Magic& signature : kMagics) {
        if (head.starts_with(signature.magic))
            return ForeignFile{std::string(signature.description), signature.isProfile};
    }
    if (isNsightReport(head))
        return ForeignFile{describeNsightReport(path), true};
    if (isXprofTable(path))
        return ForeignFile{std::string(kXprofTable), true};
    // Text that starts with a blank line would parse as some message.
    if (std::ranges::none_of(head, [](char c) { return c >= '\0' && c < '\t'; }))
        return std::nullopt;
    if (isTensorFlow2Trace(head)) {
        return ForeignFile{"it is a trace in the format of TensorFlow 1.14 to 2.1, as local.trace is; open the "
                           ".trace.json.gz that TensorBoard makes of it, or record with TensorFlow 2.2 or later",
                           true};
    }
    if (isPerfettoTrace(head)) {
        return ForeignFile{"it is a Perfetto protobuf trace; convert it with `traceconv json`, or open the JSON trace "
                           "or the database that the same profiler can write",
                           true};
    }
    return std::nullopt;
}

std::optional<ForeignFile> foreignJson(std::string_view head)
{
    static const RE2 kRocprof(R"(^\s*\{\s*"rocprofiler-sdk-tool"\s*:)", RE2::Latin1);
    static const RE2 kProton(R"re(^\s*\[\s*\{\s*"(children"\s*:\s*\[|(frame|metrics)"\s*:\s*\{))re", RE2::Latin1);
    static const RE2 kSpeedscope(R"re("\$schema"\s*:\s*"[^"]*speedscope|"shared"\s*:\s*\{\s*"frames"\s*:)re"
                                 R"re(|^\s*\{\s*"profiles"\s*:\s*\[\s*\{[^\[]*"(evented|sampled)")re",
                                 RE2::Latin1);
    if (RE2::PartialMatch(head, kRocprof)) {
        return ForeignFile{"it is rocprofv3's JSON output; record with --output-format rocpd, and open the database",
                           true};
    }
    if (text::contains(head, "\"ph\""))
        return std::nullopt;
    if (RE2::PartialMatch(head, kProton)) {
        return ForeignFile{
            "it is a profile of Triton's Proton in the hatchet format, which holds totals and no timeline; "
            "record with data=\"trace\", or with PyTorch's profiler",
            true};
    }
    if (RE2::PartialMatch(head, kSpeedscope)) {
        return ForeignFile{
            "it is a speedscope profile, which holds stacks but no ops or kernels; record with PyTorch's or "
            "JAX's profiler, or give py-spy --format chrometrace",
            true};
    }
    return std::nullopt;
}

std::string describeForeignText(std::string_view head, const std::string& path)
{
    constexpr std::size_t kSampleBytes = std::size_t{64} << 10;
    head = text::trimmed(head.substr(0, kSampleBytes));
    if (path.ends_with(".memory_profile.json.gz") || path.ends_with(".memory_profile.json"))
        return std::string(kXprofTable);
    if (head.starts_with("version https://git-lfs"))
        return "it is a Git LFS pointer, not the file itself; run `git lfs pull`";
    if (const std::string start = text::lowered(head.substr(0, 16));
        start.starts_with("<!doctype html") || start.starts_with("<html"))
        return "it is a web page, not a profile; if it was downloaded, fetch the raw file instead";
    if (head.starts_with('{') && text::contains(head, "\"schema\"") && text::contains(head, "\"nodes\"")) {
        return "it is a PyTorch execution trace, which lists ops but has no timings; open the profiler's trace of "
               "the same run, which export_chrome_trace writes";
    }
    if (head.starts_with('{') && isJsonLines(head)) {
        return "it is JSON Lines, with one object on each line, not a trace; open a Chrome trace. If the lines are "
               "trace events, `jq -s .` makes one of them";
    }
    if (!head.starts_with('{') && !head.starts_with('[') && isTable(head)) {
        return "it is a CSV table, not a profile; open the recording that it was made from, such as a trace, an "
               ".sqlite export of Nsight Systems or a rocprofv3 database";
    }
    return {};
}

std::string describeForeignDatabase(const std::vector<std::string>& tables)
{
    const auto has = [&](std::string_view table) { return std::ranges::find(tables, table) != tables.end(); };
    if (has("StringTable") && has("CUPTI_ACTIVITY_KIND_RUNTIME"))
        return "it is an SQLite database of nvprof; record with Nsight Systems and open its .sqlite export";
    if (has("rocpd_op") && has("rocpd_api"))
        return "it is an SQLite database of rocmProfileData (rpd); convert it with rpd2tracing.py and open the JSON";
    constexpr std::size_t kMostNamed = 3;
    const std::string content =
        tables.empty() ? "no tables that can be read"
                       : "the tables " + unicode::shortened(unicode::printable(text::someOf(tables, kMostNamed)), 200);
    return fmt::format("it is an SQLite database with {}, not a profile; the databases that opscope opens are Nsight "
                       "Systems' .sqlite export and rocprofv3's rocpd",
                       content);
}

} // namespace opscope
