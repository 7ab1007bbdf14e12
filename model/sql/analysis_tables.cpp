// Defines the tables of what opscope has worked out: kernels, gaps, steps, collectives and allocations.

#include "costs/roofs.h"
#include "measures/kernels.h"
#include "memory/purposes.h"
#include "passes/short_names.h"
#include "ranks/job.h"
#include "schedule/idle_causes.h"
#include "sql/columns.h"
#include "sql/nanos.h"
#include "sql/schema.h"
#include "steps/step_times.h"

namespace opscope {
namespace {

using enum SqlType;

/// Returns the rows of a table that lists things of this type, which `list` works out once for a recording.
template <class Row, std::vector<Row> (*list)(const SqlSource&)>
const std::vector<Row>& rowsIn(const SqlSource& source)
{
    struct Listed {
        std::vector<Row> rows;
    };
    return source.index->cached<Listed>([&] { return Listed{list(source)}; }).rows;
}

/// Makes the columns of a table whose rows `list` works out.
template <class Row, std::vector<Row> (*list)(const SqlSource&)>
struct Listing {
    static std::size_t count(const SqlSource& source) { return rowsIn<Row, list>(source).size(); }

    /// `field` takes a row, or the profile and a row.
    template <class Field>
    static ColumnOpener read(Field field)
    {
        return readFrom(rowsIn<Row, list>,
                        [field](const Profile& profile, const std::vector<Row>& rows, std::size_t row) {
                            if constexpr (std::is_invocable_v<Field, const Row&>)
                                return field(rows[row]);
                            else
                                return field(profile, rows[row]);
                        });
    }
};

/// Returns these columns of the table `slice`, for a table in whose rows `slices` reads the ids of slices.
std::vector<SqlColumn> columnsOfSlices(const ColumnOpener& slices, std::initializer_list<std::string_view> names)
{
    std::vector<SqlColumn> columns{{"id", Key, "Its id in `slice`.", slices, true}};
    for (const std::string_view name : names) {
        SqlColumn& column = columns.emplace_back(*sliceTable().find(name));
        column.open = lookedUp(slices, column.open);
    }
    return columns;
}

std::vector<SqlColumn> joined(std::vector<SqlColumn> first, const std::vector<SqlColumn>& more)
{
    first.insert(first.end(), more.begin(), more.end());
    return first;
}

/// Returns the step in whose wall time a moment of the rank lies, or none.
StepId stepAt(const Profile& profile, RankId rank, Ticks time)
{
    const std::span<const RankStep> steps = profile.steps.of(rank);
    const auto found = std::ranges::partition_point(steps, [&](const RankStep& s) { return s.window.end <= time; });
    return found != steps.end() && found->window.start <= time ? found->step : StepId();
}

std::vector<SliceId> listKernels(const SqlSource& source)
{
    const Slices& slices = source.profile().slices;
    std::vector<SliceId> kernels;
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator)
            kernels.push_back(slice);
    }
    return kernels;
}

using Kernels = Listing<SliceId, listKernels>;

/// Returns the opener of a column of each kernel's share of its op's cost, which `figureOf` takes from the roofs.
template <class FigureOf>
ColumnOpener readKernelCosts(FigureOf figureOf)
{
    return [figureOf](const SqlSource& source) -> ColumnReader {
        const std::vector<SliceId>& kernels = rowsIn<SliceId, listKernels>(source);
        const CostIndex& costs = costsOf(*source.index);
        const Roofs roofs(source.profile(), costs, source.peaks);
        std::vector<double> figures(kernels.size(), NAN);
        for (const CostedId id : costs.slices.ids()) {
            source.progress.check();
            for (const CostIndex::KernelShare& share : costs.kernels[id]) {
                const auto row = std::lower_bound(kernels.begin(), kernels.end(), share.kernel);
                if (row != kernels.end() && *row == share.kernel)
                    figures[static_cast<std::size_t>(row - kernels.begin())] = figureOf(roofs, costs.slices[id], share);
            }
        }
        return [figures = std::move(figures)](std::size_t row) { return orNull(figures[row]); };
    };
}

ColumnReader readShortNames(const SqlSource& source)
{
    return readOnceEach(
        [&strings = source.profile().strings](std::size_t name) { return shortKernelName(strings[StringId(name)]); });
}

ColumnReader readKernelClasses(const SqlSource& source)
{
    // Telling a class takes several regexes, and depends only on the parts of this key.
    using Key = std::tuple<StringId, StringId, WorkKind>;
    return [&profile = source.profile(), known = std::map<Key, std::string_view>()](std::size_t id) mutable {
        const SliceId slice(id);
        const Slices& slices = profile.slices;
        std::string_view& name =
            known[{profile.kernelNameOf(slice), profile.ops[slices.op[slice]].type, slices.work[slice]}];
        if (name.empty())
            name = kernelClassOf(profile, slice);
        return name;
    };
}

ColumnOpener readDimensions(LaunchConfig::Dimensions LaunchConfig::*field)
{
    const auto configOf = [](const Profile& profile, SliceId slice) {
        return sqlId(profile.detailsOf(slice).launchConfig);
    };
    return lookedUp(Kernels::read(configOf), [field](const SqlSource& source) {
        return readOnceEach([field, &configs = source.profile().launchConfigs](std::size_t config) {
            return describeDimensions(configs[LaunchConfigId(config)].*field);
        });
    });
}

ColumnOpener readLaunchFigure(std::optional<std::int64_t> LaunchConfig::*field)
{
    return Kernels::read([field](const Profile& profile, SliceId slice) {
        const LaunchConfig* config = launchConfigOf(profile, slice);
        return config != nullptr ? orNull(config->*field) : SqlValue();
    });
}

SqlTable kernelTable()
{
    using Share = const CostIndex::KernelShare&;
    const ColumnOpener slices = Kernels::read(sqlId<SliceId>);
    const ColumnOpener names =
        Kernels::read([](const Profile& profile, SliceId slice) { return sqlId(profile.kernelNameOf(slice)); });
    const ColumnOpener delays =
        Kernels::read([](const Profile& profile, SliceId slice) { return orNull(launchDelayOf(profile, slice)); });
    const std::vector<SqlColumn> own{
        {"name", Text, "The kernel's name, as in the kernels view.", lookedUp(names, readStrings)},
        {"short_name", Text, "Its name without namespaces and template arguments.", lookedUp(names, readShortNames)},
        {"class", Text,
         "`matmul`, `convolution`, `attention`, `normalisation`, `elementwise`, `reduction`, `collective`, `copy` or "
         "`other`.",
         lookedUp(slices, readKernelClasses)},
        {"grid", Text, "Its blocks, as in `128x2x1`.", readDimensions(&LaunchConfig::grid)},
        {"block", Text, "The threads in each block.", readDimensions(&LaunchConfig::block)},
        {"registers", Integer, "The registers of each thread.", readLaunchFigure(&LaunchConfig::registersPerThread)},
        {"shared_memory_bytes", Integer, "The shared memory of each block.",
         readLaunchFigure(&LaunchConfig::sharedMemoryBytes)},
        {"occupancy", Real, "The share of the GPU's resident threads that it can fill, from 0 to 1.",
         Kernels::read([](const Profile& profile, SliceId slice) { return orNull(occupancyOf(profile, slice)); })},
        {"flops", Real, "Its share of its op's floating-point operations.",
         readKernelCosts([](const Roofs& roofs, const CostedSlice& costed, Share share) {
             return roofs.flopsOf(costed) * share.fraction;
         })},
        {"accessed_bytes", Real, "Its share of the least that its op must read and write. It is not measured traffic.",
         readKernelCosts([](const Roofs& roofs, const CostedSlice& costed, Share share) {
             return roofs.sumsOf(costed, share).accessedBytes();
         })},
        {"copied_bytes", Integer, "The bytes that a copy moved or filled.",
         Kernels::read([](const Profile& profile, SliceId slice) { return orNull(copiedBytesOf(profile, slice)); })},
        {"launch_delay_dur", Integer, "The time from the end of its launch to its start, or 0 if it started sooner.",
         lookedUp(delays, readLengths)},
    };
    return {"kernel", "Each kernel and copy on an accelerator, whatever the format of the file.", 2e5, Kernels::count,
            joined(columnsOfSlices(slices, {"ts", "dur", "track_id", "arg_set_id", "rank", "step", "device_name", "op",
                                            "scope", "line", "launcher_id", "self_dur", "wall_dur", "input_shapes"}),
                   own)};
}

struct GapRow {
    StringId accelerator;
    RankId rank;
    Gap gap;
};

Coverage coverageOfAllSteps(const Profile& profile)
{
    return coverageOf(profile, Period(profile, {StepChoice::Kind::All}));
}

std::vector<GapRow> listGaps(const SqlSource& source)
{
    const Profile& profile = source.profile();
    if (profile.isPartialExport)
        throw UsageError(
            "this export may lack some of its kernels, so its gaps are unknown; open the recording itself");
    std::vector<GapRow> rows;
    for (const AcceleratorUse& accelerator : measureAccelerators(profile, coverageOfAllSteps(profile))) {
        for (const Gap& gap : accelerator.gaps)
            rows.push_back({accelerator.name, accelerator.rank, gap});
    }
    std::ranges::sort(rows, {}, [](const GapRow& row) { return std::pair(row.accelerator.index, row.gap.time.start); });
    return rows;
}

/// Returns the cause of each gap, in the order of `listGaps`.
std::vector<ExplainedGap> listCausesOfGaps(const SqlSource& source)
{
    const Coverage coverage = coverageOfAllSteps(source.profile());
    std::vector<ExplainedGap> gaps = explainGaps(*source.index, measureAccelerators(source.profile(), coverage),
                                                 coverage, source.progress, std::numeric_limits<std::size_t>::max());
    std::ranges::sort(gaps, {},
                      [](const ExplainedGap& gap) { return std::pair(gap.accelerator.index, gap.time.start); });
    return gaps;
}

SqlTable gapTable()
{
    using Gaps = Listing<GapRow, listGaps>;
    using Causes = Listing<ExplainedGap, listCausesOfGaps>;
    const ColumnOpener previous = Gaps::read([](const GapRow& row) { return sqlId(row.gap.previous); });
    const ColumnOpener next = Gaps::read([](const GapRow& row) { return sqlId(row.gap.next); });
    const ColumnOpener onHost = Causes::read([](const ExplainedGap& gap) { return sqlId(gap.hostSlice); });
    const ColumnOpener& ops = sliceTable().find("op")->open;
    const auto stepOf = [](const Profile& profile, const GapRow& row) {
        return sqlId(stepAt(profile, row.rank, row.gap.time.start + row.gap.time.length() / 2));
    };
    const std::vector<SqlColumn> columns{
        {"id", RowNumber, "The gap's id.", readRowNumbers},
        {"ts", Time, "Its start.",
         lookedUp(Gaps::read([](const GapRow& row) { return row.gap.time.start; }), readMoments)},
        {"dur", Integer, "Its length.",
         lookedUp(Gaps::read([](const GapRow& row) { return row.gap.time.length(); }), readLengths)},
        {"rank", Integer, "The number of its rank.",
         lookedUp(Gaps::read([](const GapRow& row) { return sqlId(row.rank); }), readRankNumbers)},
        {"step", Integer, "The step that holds its middle.", lookedUp(Gaps::read(stepOf), readStepNumbers)},
        {"accelerator", Text, "The accelerator that idles.",
         lookedUp(Gaps::read([](const GapRow& row) { return sqlId(row.accelerator); }), readStrings)},
        {"previous_id", Key, "The kernel or copy that ends where the gap begins.", previous, true},
        {"previous_op", Text, "The op that launched that work.", lookedUp(previous, ops)},
        {"next_id", Key, "The kernel or copy that ends the gap.", next, true},
        {"next_op", Text, "The op that launched that work.", lookedUp(next, ops)},
        {"host_id", Key, "The slice of the op that the host was in for most of the gap.", onHost, true},
        {"host_op", Text, "The type of that op.", lookedUp(onHost, ops)},
        {"line", Text, "The function or line that the gap is charged to, as in the summary.",
         lookedUp(Causes::read([](const ExplainedGap& gap) { return sqlId(gap.frame); }), readFrameLabels)},
        {"is_queued", Integer, "1 if the next work was launched by the gap's middle, so that the host is not to blame.",
         Causes::read([](const ExplainedGap& gap) { return sqlInteger(gap.hasQueuedWork); })},
    };
    return {"gap", "Each time in which all streams of an accelerator idle. If there are steps, it covers only those.",
            1e5, Gaps::count, columns};
}

struct StepRow {
    RankId rank;
    RankStep part;
};

std::vector<StepRow> listSteps(const SqlSource& source)
{
    std::vector<StepRow> rows;
    for (const RankId rank : source.profile().ranks.ids()) {
        for (const RankStep& part : source.profile().steps.of(rank))
            rows.push_back({rank, part});
    }
    return rows;
}

/// Returns the sums of the ranks view for each row of `listSteps`. An entry is null for a step without wall time.
std::vector<const Job::Part*> listSumsOfSteps(const SqlSource& source)
{
    const Job& job = jobOf(*source.index);
    std::map<std::pair<RankId, StepId>, const Job::Part*> parts;
    for (const RankId rank : job.members.ids()) {
        for (const Job::Part& part : job.members[rank].parts)
            parts[{rank, part.id}] = &part;
    }
    std::vector<const Job::Part*> sums;
    for (const StepRow& row : rowsIn<StepRow, listSteps>(source))
        sums.push_back(parts[{row.rank, row.part.step}]);
    return sums;
}

SqlTable stepTable()
{
    using Steps = Listing<StepRow, listSteps>;
    const auto readSum = [](auto microsOf) {
        return Listing<const Job::Part*, listSumsOfSteps>::read([microsOf](const Job::Part* part) {
            return part != nullptr ? SqlNanos::ofMicros(microsOf(*part)) : SqlValue();
        });
    };
    const auto isSteady = [](const Profile& profile, const StepRow& row) {
        return sqlInteger(profile.steps[row.part.step].isSteady);
    };
    const auto kindOf = [](const Profile& profile, const StepRow& row) {
        return orNull(nameOf(profile.steps[row.part.step].kind));
    };
    const std::vector<SqlColumn> columns{
        {"rank", Integer, "The number of the rank.",
         lookedUp(Steps::read([](const StepRow& row) { return sqlId(row.rank); }), readRankNumbers)},
        {"step", Integer, "The number of the step.",
         lookedUp(Steps::read([](const StepRow& row) { return sqlId(row.part.step); }), readStepNumbers)},
        {"ts", Time, "The start of its wall time.",
         lookedUp(Steps::read([](const StepRow& row) { return row.part.window.start; }), readMoments)},
        {"dur", Integer, "Its wall time.",
         lookedUp(Steps::read([](const StepRow& row) { return row.part.window.length(); }), readLengths)},
        {"is_steady", Integer, "1 unless the step is part of the start-up.", Steps::read(isSteady)},
        {"phase", Text, "`prefill` or `decode`, for a server's step.", Steps::read(kindOf)},
        {"compute_dur", Integer, "The time in which the rank computes, as in the ranks view.",
         readSum([](const Job::Part& part) { return part.computeMicros; })},
        {"communication_dur", Integer, "The time in collectives that compute does not hide.",
         readSum([](const Job::Part& part) { return part.communicationMicros; })},
        {"wait_dur", Integer, "The time in which it waits for other ranks.",
         readSum([](const Job::Part& part) { return part.hasWaits ? part.waitMicros : NAN; })},
    };
    return {"step", "Each step of each rank. Join it to other tables with `using (rank, step)`.", 100, Steps::count,
            columns};
}

const Job& jobIn(const SqlSource& source)
{
    return jobOf(*source.index);
}

SqlTable collectiveTable()
{
    using Call = const Job::Call&;
    using Shape = const CollectiveShape&;
    const auto read = [](auto field) {
        return readFrom(jobIn, [field](const Profile&, const Job& job, std::size_t row) {
            const Job::Call& call = job.calls[CallId(row)];
            return field(call, job.shapes[call.shape]);
        });
    };
    const std::vector<SqlColumn> own{
        {"kind", Text, "What it does, such as `all_reduce`, as in the collectives view.",
         read([](Call, Shape shape) { return kCollectiveKindNames[static_cast<std::size_t>(shape.kind)]; })},
        {"group_name", Text, "The name of its process group.",
         read([](Call, Shape shape) { return orNull(shape.group); })},
        {"group_size", Integer, "The number of ranks that the file states for that group.",
         read([](Call, Shape shape) { return shape.groupSize > 0 ? SqlValue(shape.groupSize) : SqlValue(); })},
        {"element_type", Text, "The type of its elements.",
         read([](Call, Shape shape) { return orNull(shape.elementType); })},
        {"bytes", Integer, "Its size, such as the whole output of an all-gather.",
         read([](Call, Shape shape) { return orNull(shape.bytes); })},
        {"match_id", Key, "A number that it shares with the other ranks' calls of the same collective.",
         read([](Call call, Shape) { return sqlId(call.match); })},
        {"wait_dur", Integer, "The part of its length in which it waits for other ranks.",
         read([](Call call, Shape) { return SqlNanos::ofMicros(call.waitMicros); })},
        {"exposed_dur", Integer, "The part of its length that neither compute nor an earlier collective hides.",
         read([](Call call, Shape) { return SqlNanos::ofMicros(call.exposedMicros); })},
        {"is_last", Integer, "1 if the other ranks waited for this call.",
         read([](Call call, Shape) { return call.match ? sqlInteger(call.isLast) : SqlValue(); })},
    };
    const ColumnOpener slices = read([](Call call, Shape) { return sqlId(call.slice); });
    return {
        "collective", "Each call of a collective on each rank.", 1e3,
        [](const SqlSource& source) { return jobIn(source).calls.size(); },
        joined(columnsOfSlices(slices, {"ts", "dur", "name", "rank", "step", "device_name", "scope", "line"}), own)};
}

struct BlockRow {
    const Pool* pool = nullptr;
    const Pool::Block* block = nullptr;

    Ticks birth() const { return pool->timeOf(block->birth); }
};

std::vector<BlockRow> listBlocks(const SqlSource& source)
{
    std::vector<BlockRow> rows;
    for (const Pool& pool : poolsOf(*source.index)) {
        for (const Pool::Block& block : pool.blocks)
            rows.push_back({&pool, &block});
    }
    return rows;
}

ColumnReader readPurposes(const SqlSource& source)
{
    return [&index = *source.index, &rows = rowsIn<BlockRow, listBlocks>(source)](std::size_t row) {
        return shortNameOf(purposesOf(index, *rows[row].pool).of(*rows[row].block));
    };
}

SqlTable allocationTable()
{
    using Blocks = Listing<BlockRow, listBlocks>;
    const ColumnOpener ops = Blocks::read([](BlockRow row) { return sqlId(row.block->op); });
    const auto lifetimeOf = [](BlockRow row) {
        const Moment death = row.block->death;
        return death == kNoIndex ? SqlValue() : SqlValue(row.pool->timeOf(death) - row.birth());
    };
    const auto stepOf = [](const Profile& profile, BlockRow row) {
        return sqlId(stepAt(profile, row.pool->rank, row.birth()));
    };
    const std::vector<SqlColumn> columns{
        {"id", RowNumber, "The block's id.", readRowNumbers},
        {"ts", Time, "The moment of its allocation.",
         lookedUp(Blocks::read([](BlockRow row) { return row.birth(); }), readMoments)},
        {"dur", Integer, "How long it lives. It is NULL for a block that is never freed.",
         lookedUp(Blocks::read(lifetimeOf), readLengths)},
        {"bytes", Integer, "Its size. TensorFlow 1 records a release as a block of negative size.",
         Blocks::read([](BlockRow row) { return row.block->bytes; })},
        {"pool", Text, "Its pool, as in the memory view.",
         Blocks::read([](BlockRow row) { return orNull(row.pool->name); })},
        {"rank", Integer, "The number of its rank.",
         lookedUp(Blocks::read([](BlockRow row) { return sqlId(row.pool->rank); }), readRankNumbers)},
        {"step", Integer, "The step in whose wall time it was allocated.",
         lookedUp(Blocks::read(stepOf), readStepNumbers)},
        {"op", Text, "The type of the op that allocated it.", lookedUp(ops, readOpTypes)},
        {"scope", Text, "The full name of that op.", lookedUp(ops, readOpScopes)},
        {"line", Text, "That op's line, as in `slice`.", lookedUp(lookedUp(ops, readOpStacks), readOwnLines)},
        {"purpose", Text, "`parameters`, `gradients`, `optimizer state`, `activations`, `temporaries` or `other`.",
         readPurposes},
    };
    return {"allocation", "Each block of memory.", 1e5, Blocks::count, columns};
}

} // namespace

std::vector<SqlTable> analysisTables()
{
    return {kernelTable(), gapTable(), stepTable(), collectiveTable(), allocationTable()};
}

} // namespace opscope
