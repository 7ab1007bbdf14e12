// Defines the tables of the ranks of a job: `step` and `collective`.

#include "ranks/job.h"
#include "sql/listing.h"
#include "sql/nanos.h"
#include "sql/schema.h"
#include "steps/step_times.h"

namespace opscope {
namespace {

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

const Job& jobIn(const SqlSource& source)
{
    return jobOf(*source.index);
}

} // namespace

SqlTable stepTable()
{
    using enum SqlType;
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

SqlTable collectiveTable()
{
    using enum SqlType;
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
        {"group_size", Integer, "The number of ranks that the file states for its group.",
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
    return {"collective", "Each call of a collective on each rank.", 1e3,
            [](const SqlSource& source) { return jobIn(source).calls.size(); },
            columnsOfSlices(slices, {"ts", "dur", "name", "rank", "step", "device_name", "scope", "line"}, own)};
}

} // namespace opscope
