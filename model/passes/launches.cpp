#include "passes/launches.h"

#include "profile/flow_index.h"
#include <algorithm>

namespace opscope {
namespace {

/// Calls `test` for the ops around `launch`, innermost first, and returns the first that passes. A launcher that is an
/// op itself is the innermost.
template <class Test>
RunId findOpAround(const Runs& runs, const Clues& clues, RunId launch, Test test)
{
    constexpr int kMostLevels = 256;
    RunId around = launch;
    for (int level = 0; around && level < kMostLevels; around = runs.parent[around], ++level) {
        if (clues.roles[around] == SliceRole::HostWork && test(around))
            return around;
    }
    return {};
}

std::optional<std::int64_t> externalIdOf(const Clues& clues, RunId run)
{
    return clues.externalId ? clues.externalId(run) : std::nullopt;
}

/// Among the ops around `launch`, the one that `work` names by its external id, else the innermost.
RunId launchingOp(const Runs& runs, const Clues& clues, RunId work, RunId launch)
{
    if (const std::optional<std::int64_t> id = externalIdOf(clues, work)) {
        const auto isNamed = [&](RunId op) { return runs.op[op] && clues.externalId(op) == id; };
        if (const RunId named = findOpAround(runs, clues, launch, isNamed))
            return named;
    }
    return findOpAround(runs, clues, launch, [&](RunId op) { return static_cast<bool>(runs.op[op]); });
}

/// In some files of 2022 and 2023 external ids point at unrelated ops. Work that has a launch shows whether they do.
bool areExternalIdsSound(const Runs& runs, const Clues& clues)
{
    std::int64_t checked = 0;
    std::int64_t sound = 0;
    for (const Clues::Correlation& work : clues.launchedWork) {
        const RunId launch = runs.launcher[work.run];
        const std::int64_t id = externalIdOf(clues, work.run).value_or(0);
        if (!launch || id <= 0 || !runs.parent[launch])
            continue;
        ++checked;
        if (findOpAround(runs, clues, launch, [&](RunId op) { return clues.externalId(op) == id; }))
            ++sound;
    }
    return 10 * sound >= 9 * checked;
}

void linkByExternalId(ProfileBuilder& builder, const Clues& clues)
{
    struct Named {
        RunId op;
        int opCount = 0;
    };
    const Profile& profile = builder.profile();
    const Runs& runs = profile.runs;
    const auto keyOf = [&](RunId run) { return std::pair(profile.rankOf(run), externalIdOf(clues, run).value_or(0)); };

    std::vector<RunId> unlinked;
    absl::flat_hash_map<std::pair<RankId, std::int64_t>, Named> named;
    for (const RunId run : clues.runs) {
        if (clues.roles[run] == SliceRole::StreamWork && !runs.launcher[run] && keyOf(run).second > 0) {
            unlinked.push_back(run);
            named.try_emplace(keyOf(run));
        }
    }
    if (unlinked.empty() || !areExternalIdsSound(runs, clues))
        return;

    for (const RunId run : clues.runs) {
        const auto found = clues.roles[run] == SliceRole::HostWork ? named.find(keyOf(run)) : named.end();
        if (found != named.end())
            found->second = {run, found->second.opCount + 1};
    }
    for (const RunId work : unlinked) {
        const Named& candidate = named[keyOf(work)];
        if (candidate.opCount == 1 && runs.start[candidate.op] <= runs.start[work])
            builder.setLauncher(work, candidate.op);
    }
}

bool isUnlinkedPoolWork(const Profile& profile, RunId run)
{
    const Runs& runs = profile.runs;
    return runs.kind[run] == RunKind::Accelerator && !runs.launcher[run] && !profile.lanes[runs.lane[run]].nests;
}

/// Finds the first launch call of a rank that states an id. Profilers count their ids up, so most have a place in a
/// plain table, which is several times smaller and faster than a hash table. That takes the rest.
class CallsById {
public:
    CallsById(const Profile& profile, const std::vector<Clues::Correlation>& calls) : m_profile(profile)
    {
        constexpr std::uint64_t kMostPlacesPerCall = 4;
        if (calls.empty())
            return;
        const auto [least, greatest] = std::ranges::minmax(calls, {}, &Clues::Correlation::id);
        m_firstId = least.id;
        m_table.resize(std::min(placeOf(greatest.id), kMostPlacesPerCall * calls.size()) + 1);
        for (const Clues::Correlation& call : calls) {
            const std::uint64_t place = placeOf(call.id);
            if (place < m_table.size() && !m_table[place])
                m_table[place] = call.run;
            else
                m_others.try_emplace({profile.rankOf(call.run), call.id}, call.run);
        }
    }

    RunId find(RankId rank, std::int64_t id) const
    {
        const RunId placed = placeOf(id) < m_table.size() ? m_table[placeOf(id)] : RunId();
        if (placed && m_profile.rankOf(placed) == rank)
            return placed;
        const auto other = m_others.find({rank, id});
        return other == m_others.end() ? RunId() : other->second;
    }

private:
    std::uint64_t placeOf(std::int64_t id) const
    {
        return static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(m_firstId);
    }

    const Profile& m_profile;
    std::int64_t m_firstId = 0;
    std::vector<RunId> m_table;
    absl::flat_hash_map<std::pair<RankId, std::int64_t>, RunId> m_others;
};

} // namespace

void linkLaunches(ProfileBuilder& builder, const Clues& clues)
{
    const CallsById calls(builder.profile(), clues.launchCalls);
    for (const Clues::Correlation& work : clues.launchedWork)
        builder.setLauncher(work.run, calls.find(builder.profile().rankOf(work.run), work.id));
    linkByExternalId(builder, clues);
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
        // An annotation was opened far up the stack, so only the launch says which function started the work.
        const StackId stack = launch && runs.op[launch] ? profile.ops[runs.op[launch]].stack : StackId();
        if (!owner) {
            ops.assign(work, ops.unattributed(work, stack), RunKind::Accelerator);
            continue;
        }
        ops.assign(work, stack ? ops.withStack(runs.op[owner], stack) : runs.op[owner], RunKind::Accelerator, false);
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
                runs.launcher.edit().set(run, latestOnHost);
        }
    }
}

} // namespace opscope
