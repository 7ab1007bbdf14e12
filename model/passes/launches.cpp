#include "passes/launches.h"

#include "profile/flow_index.h"

namespace opscope {
namespace {

/// Among the ops around `launch`, the one that `work` names by its external id, else the innermost. External ids alone
/// cannot be trusted: in some files they point at unrelated ops.
RunId launchingOp(const Runs& runs, const Clues& clues, RunId work, RunId launch)
{
    constexpr int kMostLevels = 256;
    const std::optional<std::int64_t> wantedId = clues.externalId ? clues.externalId(work) : std::nullopt;
    RunId innermost;
    RunId around = runs.parent[launch];
    for (int level = 0; around && level < kMostLevels; around = runs.parent[around], ++level) {
        if (clues.roles[around] != SliceRole::HostWork || !runs.op[around])
            continue;
        if (!wantedId || clues.externalId(around) == wantedId)
            return around;
        if (!innermost)
            innermost = around;
    }
    return innermost;
}

bool isUnlinkedPoolWork(const Profile& profile, RunId run)
{
    const Runs& runs = profile.runs;
    return runs.kind[run] == RunKind::Accelerator && !runs.launcher[run] && !profile.lanes[runs.lane[run]].nests;
}

} // namespace

void linkLaunches(ProfileBuilder& builder, const Clues& clues)
{
    const Profile& profile = builder.profile();
    absl::flat_hash_map<std::pair<RankId, std::int64_t>, RunId> calls;
    calls.reserve(clues.launchCalls.size());
    for (const Clues::Correlation& call : clues.launchCalls)
        calls.try_emplace({profile.rankOf(call.run), call.id}, call.run);

    for (const Clues::Correlation& work : clues.launchedWork) {
        const auto call = calls.find({profile.rankOf(work.run), work.id});
        if (call != calls.end())
            builder.setLauncher(work.run, call->second);
    }
}

void chargeToLaunchingOps(ProfileBuilder& builder, const Clues& clues, OpTable& ops)
{
    const Profile& profile = builder.profile();
    const Runs& runs = profile.runs;
    for (const RunId work : clues.runs) {
        if (clues.roles[work] != SliceRole::StreamWork || runs.op[work])
            continue;
        builder.setSelfTime(work, runs.duration[work]);
        const RunId launch = runs.launcher[work];
        const RunId owner = launch ? launchingOp(runs, clues, work, launch) : RunId();
        if (!owner) {
            ops.assign(work, ops.unattributed(work), RunKind::Accelerator);
            continue;
        }
        ops.assign(work, runs.op[owner], RunKind::Accelerator, false);
        builder.setStep(work, runs.step[owner]);
        RunDetails details = profile.detailsOf(work);
        details.signature = profile.detailsOf(owner).signature;
        builder.setDetails(work, details);
    }
}

void linkLaunchesByOp(Profile& profile)
{
    Runs& runs = profile.runs;
    bool anyUnlinked = false;
    for (const RunId run : runs.ids())
        anyUnlinked = anyUnlinked || isUnlinkedPoolWork(profile, run);
    if (!anyUnlinked)
        return;

    const RunsByOp runsByOp(profile);
    for (const OpId op : profile.ops.ids()) {
        RunId latestOnHost;
        for (const RunId run : runsByOp[op]) {
            if (runs.kind[run] == RunKind::Cpu)
                latestOnHost = run;
            else if (latestOnHost && runs.step[latestOnHost] == runs.step[run] && isUnlinkedPoolWork(profile, run))
                runs.launcher[run] = latestOnHost;
        }
    }
}

} // namespace opscope
