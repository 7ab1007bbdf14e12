#include "targets.h"

#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "command/command.h"
#include "command/option_table.h"
#include "diagnosis/full_report.h"
#include "diagnosis/summary.h"
#include "load/load.h"
#include "load/pass_order.h"
#include "memory/memory_chart.h"
#include "memory/segment_map.h"
#include "query/figures/live_memory.h"
#include "query/tables/window_table.h"
#include "ranks/heat.h"
#include "readers/checkpoint/sorted_table.h"
#include "readers/checkpoint/stored_tensor.h"
#include "readers/detection.h"
#include "readers/reading.h"
#include "readers/tfprof/graph_builder.h"
#include "selection/details.h"
#include "sql/schema.h"
#include "sql/statement.h"
#include "timeline/timeline.h"
#include "writers/writers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace opscope::fuzz {
namespace {

void require(bool holds)
{
    if (!holds)
        std::abort();
}

std::string requireJson(const Writer& write)
{
    std::string written = writeToString(write);
    require(json::isValid(written) && unicode::isUtf8(written));
    return written;
}

template <class Work>
void unlessRefused(Work work)
{
    try {
        work();
    } catch (const FileError&) { // Refusing the input is a correct outcome.
    }
}

/// Checks that merging repeats moves time between rows, but adds and loses none.
void exerciseRepeats(Question question, const Figures& total)
{
    question.options.mergeRepeats = true;
    for (const bool opens : {false, true}) {
        question.options.openRepeats = opens;
        const Report report = answer(question, Progress());
        require(report.total(Report::root())[Figure::Time] == total[Figure::Time]);
        writeToString([&](Sink& sink) { writeText(report, sink); });
    }
}

void exerciseViews(Question question)
{
    question.options.select = {"micros", "input_shapes", "device"};
    std::optional<Figures> total;
    for (const View* view : {&kCodeView, &kOpView, &kScopeView, &kGraphView}) {
        question.view = view;
        Report report = answer(question, Progress());
        require(total.value_or(report.total(Report::root())) == report.total(Report::root()));
        total = report.total(Report::root());
        writeToString([&](Sink& sink) { writeText(report, sink); });
        require(TableFormat(report).columns.size() == windowColumnsOf(*view).size());
        if (view->mergesRepeats)
            exerciseRepeats(question, report.total(Report::root()));
        if (view != &kCodeView)
            continue;
        requireJson([&](Sink& sink) { writeJson(report, sink); });
        requireJson([&](Sink& sink) { writeFlameChart(report, sink); });
        writeToString([&](Sink& sink) { writeCsv(report, sink); });
        report.options.select = {"micros"};
        writeToString([&](Sink& sink) { writePprof(report, sink); });
    }
}

/// Checks that the kernels hold all accelerator time, and that every measure can be computed for them.
void exerciseKernels(Question question)
{
    question.view = &kOpView;
    const Ticks acceleratorTime = answer(question, Progress()).total(Report::root())[Figure::AcceleratorTime];

    question.view = &kKernelsView;
    question.options.groupBy = Grouping::Op;
    for (const Measure& measure : measures())
        question.options.select.emplace(measure.key);
    const Report report = answer(question, Progress());
    require(report.total(Report::root())[Figure::Time] == acceleratorTime);
    writeToString([&](Sink& sink) { writeText(report, sink); });
    requireJson([&](Sink& sink) { writeJson(report, sink); });
}

/// Checks that a replay without a change gives the recorded time back, whatever the dependency graph looks like.
void exerciseReplay(Question question)
{
    question.view = &kOpView;
    question.options.select = {std::string(kWallKey)};
    question.options.whatIfs = {{.regex = ".*", .factor = 1}};
    const Prediction prediction = answer(question, Progress()).prediction.value_or(Prediction());
    require(std::abs(prediction.predictedMicros - prediction.recordedMicros) <= 1e-6 * prediction.recordedMicros);
}

/// Checks that opscope can read what it wrote. It may refuse only an export that is empty or past a stated limit.
void requireReadable(std::string_view exported, bool isEmpty)
{
    try {
        loadBytes(exported, "export", {.threads = 1});
    } catch (const FileError& error) {
        require(isEmpty || text::contains(error.what(), "limit of"));
    }
}

void exerciseExports(Question question)
{
    question.view = &kGraphView;
    const Report report = answer(question, Progress());
    const std::string timeline = requireJson([&](Sink& sink) { writeTimeline(report, {}, sink); });
    const bool hasSlices = text::contains(timeline, R"({"ph":"X")");
    const bool hasCounters = text::contains(timeline, R"({"ph":"C")");
    requireReadable(timeline, !hasSlices && !hasCounters);
    if (report.profile().isTfprofGraph) {
        const std::string saved = writeToString([&](Sink& sink) { writeProfileProto(report.profile(), sink); });
        requireReadable(saved, report.profile().ops.empty());
    }
}

void exerciseWindowQueries(const Question& question)
{
    const Profile& profile = question.index->profile();
    const Timeline timeline = layOutTimeline(question.index, question.options, {}, Progress());
    const TimeScale whole = TimeScale::showing(timeline.start, timeline.end, 100);
    std::vector<Block> blocks;
    for (const SliceRow& row : timeline.rows)
        row.collect(profile.slices, whole, 100, blocks);
    for (const Counter& counter : profile.counters)
        liveAt(profile, counter, profile.end);
    if (profile.slices.size() > 0)
        argumentsOf(profile, SliceId(0));
    if (!profile.ops.empty())
        describeOps(*question.index, {OpId(0)}, question.options);
}

/// Checks that the memory view's rows hold all that is alive, however they are arranged.
void exerciseMemory(Question question)
{
    question.view = &kMemoryView;
    for (const MemoryBy by : {MemoryBy::Code, MemoryBy::Class}) {
        question.options.memoryBy = by;
        const Report report = answer(question, Progress());
        requireJson([&](Sink& sink) { writeJson(report, sink); });
        if (!report.memory)
            return;
        const Pool& pool = *report.memory->pool;
        // Sums are doubles, which are exact for any real amount of memory. Larger amounts are not checked.
        constexpr std::int64_t kLargestExact = std::int64_t{1} << 40;
        const bool isExact = std::ranges::all_of(
            pool.blocks, [](const Pool::Block& block) { return std::abs(block.bytes) < kLargestExact; });
        const std::int64_t bytes = pool.bytesAt(report.memory->moment);
        const double sum = report.figures.valuesOf(measureWithKey(kLiveKey))->whole[ViewTree::root()];
        require(!isExact || std::abs(bytes) >= kLargestExact || sum == static_cast<double>(bytes));
        require(!MemoryChart(report.profile(), pool, report.memory->interval, by, Progress()).columns.empty());
        for (const SegmentMap::Segment& segment : SegmentMap(pool, report.memory->moment).segments)
            require(segment.usedBytes <= segment.range.bytes);
    }
}

/// Exercises the ranks, collectives and kernels views, which are all that a reduced job has.
void exerciseJob(Question question)
{
    for (const View* view : {&kRanksView, &kCollectivesView, &kKernelsView}) {
        question.view = view;
        const Report report = answer(question, Progress());
        requireJson([&](Sink& sink) { writeJson(report, sink); });
        writeToString([&](Sink& sink) { writeText(report, sink); });
    }
    const Heat heat(question.index->profile(), jobOf(*question.index), Heat::Of::Wait);
    require(heat.micros.size() == heat.ranks.size() * heat.steps.size());
}

/// Reads every column of every table, and looks each argument up by its key.
void exerciseSql(const IndexPtr& index)
{
    std::vector<std::string> queries{"select extract_arg(arg_set_id, key) from args limit 20"};
    for (const SqlTable& table : sqlTables()) {
        if (table.name != "gap" || !index->profile().isPartialExport)
            queries.push_back("select * from " + std::string(table.name));
    }
    const Progress progress;
    for (const std::string& query : queries) {
        SqlStatement statement({index, query}, progress);
        requireJson([&](Sink& sink) { writeResultAsJson(statement, {}, sink); });
    }
}

/// Checks that a profile that loaded survives every view and writer, and that the views agree on its total.
void exercise(std::shared_ptr<const Profile> profile)
{
    Question question{std::make_shared<const ProfileIndex>(std::move(profile))};
    question.options.maxDepth = Options::kAnyDepth;
    question.options.step.kind = StepChoice::Kind::All;
    question.options.groupBy = Grouping::Device;
    exerciseJob(question);
    if (question.index->profile().isReduced())
        return;
    exerciseViews(question);
    exerciseKernels(question);
    exerciseMemory(question);
    exerciseReplay(question);
    exerciseExports(question);
    exerciseWindowQueries(question);
    exerciseSql(question.index);
    question.baseline = question.index;
    const FullReport full = compileReport(question, false, Progress());
    requireJson([&](Sink& sink) { writeSummaryJson(*full.summary, sink); });
    require(!text::contains(writeToString([&](Sink& sink) { writeHtml(full, sink); }), "<script"));
}

/// Loads and exercises the bytes if `isWanted` accepts their format. That keeps the fuzzer on the chosen readers, since
/// inputs that have mutated into other formats are dropped.
template <class Test>
void readIf(std::string_view bytes, Test isWanted)
{
    std::shared_ptr<const Profile> profile;
    unlessRefused([&] {
        Progress progress;
        InputFile file(bytes.data(), bytes.size(), progress);
        const Detected detected = detect(file, "input", Effort::Named);
        if (detected.format != nullptr && isWanted(detected))
            profile = loadBytes(bytes, "input", {.keepForSql = true, .batchBytes = 700, .threads = 1});
    });
    if (profile)
        exercise(profile);
}

template <Content... Wanted>
void binaryFile(std::string_view bytes)
{
    readIf(bytes, [](const Detected& detected) {
        return detected.encoding == Encoding::Binary && detected.format->matchDatabase == nullptr &&
               ((detected.format->content == Wanted) || ...);
    });
}

void messageAsText(std::string_view bytes)
{
    readIf(bytes, [](const Detected& detected) {
        return detected.encoding != Encoding::Binary && detected.format->newMessage != nullptr;
    });
}

void chromeTrace(std::string_view bytes)
{
    readIf(bytes, [](const Detected& detected) {
        return detected.encoding != Encoding::Binary && detected.format->newMessage == nullptr;
    });
}

void database(std::string_view bytes)
{
    readIf(bytes, [](const Detected& detected) { return detected.format->matchDatabase != nullptr; });
}

/// Loads the bytes without a test of their format, because an archive or a compressed file is no format in itself.
void archive(std::string_view bytes)
{
    std::shared_ptr<const Profile> profile;
    unlessRefused([&] { profile = loadBytes(bytes, "input", {.keepForSql = true, .batchBytes = 700, .threads = 1}); });
    if (profile)
        exercise(profile);
}

void detection(std::string_view bytes)
{
    unlessRefused([&] {
        Progress progress;
        InputFile file(bytes.data(), bytes.size(), progress);
        detect(file, "input", bytes.size() % 2 == 0 ? Effort::Named : Effort::Browsing);
    });
}

/// Reads the bytes as an op log on top of a small graph, since an op log cannot be read alone.
void opLog(std::string_view bytes)
{
    std::shared_ptr<const Profile> profile;
    unlessRefused([&] {
        Progress progress;
        const ReadSettings settings{.keepForSql = true};
        Reading reading(progress, settings, 1);
        for (const char* name : {"a", "a/b", "s", "t", "x", "gradients/a_grad/x"})
            reading.graph().findOrAdd(name);
        const FileFormat& format = *std::ranges::find(fileFormats(), Content::OpLog, &FileFormat::content);
        format.read(InputFile(bytes.data(), bytes.size(), progress).stream(), reading);
        reading.finishGraph();
        profile = completeProfile(reading.builder.finish(), progress);
    });
    if (profile)
        exercise(profile);
}

/// Reads the bytes as a checkpoint's index. Its checksums keep most changes from the entries, so the bytes are also
/// read as one entry, which follows its length and is followed by its shard.
void checkpoint(std::string_view bytes)
{
    unlessRefused([&] { forEachEntryOfTable(bytes, [](std::string_view, std::string_view) {}); });
    if (bytes.empty())
        return;
    const std::string_view entry = bytes.substr(1, static_cast<unsigned char>(bytes[0]));
    std::istringstream shard(std::string(bytes.substr(1 + entry.size())));
    unlessRefused([&] { require(unicode::isUtf8(valuesOf(StoredTensor(entry), shard, Progress()))); });
}

/// Checks that a mistake in a query is placed inside it.
void checkQuery(std::string_view query)
{
    try {
        const Progress progress;
        const SqlStatement checked({.text = std::string(query)}, progress);
    } catch (const QueryError& error) {
        require(!error.place || error.place->offset + error.place->length <= query.size());
        require(unicode::isUtf8(describeAtItsPlace(error, query)));
    }
}

/// Checks that options that parse come back the same from the command that the window shows for them.
void command(std::string_view bytes)
{
    checkQuery(bytes);
    Options options;
    try {
        options = parseCommand(splitWords(bytes)).options;
    } catch (const UsageError&) {
        return;
    }
    require(wordsOf(parseCommand(splitWords(joinWords(wordsOf(options)))).options) == wordsOf(options));
}

} // namespace

std::span<const Target> targets()
{
    static constexpr std::array<Target, 15> kTargets{{
        {"detection", detection},
        {"graph", binaryFile<Content::Graph, Content::CheckpointGraph, Content::SavedModel>},
        {"events", binaryFile<Content::EventFile>},
        {"run", binaryFile<Content::RunMetadata>},
        {"oplog", opLog},
        {"checkpoint", checkpoint},
        {"profile", binaryFile<Content::SavedProfile>},
        {"xspace", binaryFile<Content::Trace>},
        {"text", messageAsText},
        {"chrome", chromeTrace},
        {"digest", binaryFile<Content::Digest>},
        {"snapshot", binaryFile<Content::Snapshot>},
        {"database", database},
        {"archive", archive},
        {"command", command},
    }};
    return kTargets;
}

} // namespace opscope::fuzz
