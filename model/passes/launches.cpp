#include "passes/launches.h"

#include "base/parallel.h"
#include "profile/flow_index.h"
#include <algorithm>

namespace opscope {
namespace {

/// Calls `test` for the ops around `launch`, innermost first, and returns the first that passes. A launcher that is an
/// op itself is the innermost.
template <class Test>
SliceId findOpAround(const Slices& slices, const SliceRelations& relations, SliceId launch, Test test)
{
    constexpr int kMostLevels = 256;
    SliceId around = launch;
    for (int level = 0; around && level < kMostLevels; around = slices.parent[around], ++level) {
        if (relations.roles[around] == SliceRole::HostWork && test(around))
            return around;
    }
    return {};
}

std::optional<std::int64_t> externalIdOf(const SliceRelations& relations, SliceId slice)
{
    return relations.externalId ? relations.externalId(slice) : std::nullopt;
}

/// Returns the op around the work's launch that the work names by its external id, or else the innermost op around it.
/// It is none if there is neither.
SliceId opAroundLaunch(const Slices& slices, const SliceRelations& relations, SliceId work)
{
    const SliceId launch = slices.launcher[work];
    if (const std::optional<std::int64_t> id = externalIdOf(relations, work)) {
        const auto isNamed = [&](SliceId op) { return slices.op[op] && relations.externalId(op) == id; };
        if (const SliceId named = findOpAround(slices, relations, launch, isNamed))
            return named;
    }
    return findOpAround(slices, relations, launch, [&](SliceId op) { return static_cast<bool>(slices.op[op]); });
}

/// Says whether the file's external ids can be trusted. In some files of 2022 and 2023 they point at unrelated ops, and
/// work that has a launch shows whether they do.
bool areExternalIdsSound(const Slices& slices, const SliceRelations& relations)
{
    std::int64_t checked = 0;
    std::int64_t sound = 0;
    for (const SliceRelations::Correlation& work : relations.launchedWork) {
        const SliceId launch = slices.launcher[work.slice];
        const std::int64_t id = externalIdOf(relations, work.slice).value_or(0);
        if (!launch || id <= 0 || !slices.parent[launch])
            continue;
        ++checked;
        if (findOpAround(slices, relations, launch, [&](SliceId op) { return relations.externalId(op) == id; }))
            ++sound;
    }
    return 10 * sound >= 9 * checked;
}

bool isUnlinkedExecutorWork(const Profile& profile, SliceId slice)
{
    const Slices& slices = profile.slices;
    return slices.kind[slice] == SliceKind::Accelerator && !slices.launcher[slice] &&
           !profile.lanes[slices.lane[slice]].nests;
}

/// Finds a rank's first launch call with a given correlation id. Profilers count their ids up, so most calls have a
/// place in a plain table, which is several times smaller and faster than a hash table. A hash table takes the rest.
class CallsById {
public:
    CallsById(const Profile& profile, const std::vector<SliceRelations::Correlation>& calls) : m_profile(profile)
    {
        constexpr std::uint64_t kMostPlacesPerCall = 4;
        if (calls.empty())
            return;
        const auto [least, greatest] = std::ranges::minmax(calls, {}, &SliceRelations::Correlation::id);
        m_firstId = least.id;
        m_table.resize(std::min(placeOf(greatest.id), kMostPlacesPerCall * calls.size()) + 1);
        for (const SliceRelations::Correlation& call : calls) {
            const std::uint64_t place = placeOf(call.id);
            if (place < m_table.size() && !m_table[place])
                m_table[place] = call.slice;
            else
                m_others.try_emplace({profile.rankOf(call.slice), call.id}, call.slice);
        }
    }

    SliceId find(RankId rank, std::int64_t id) const
    {
        const SliceId placed = placeOf(id) < m_table.size() ? m_table[placeOf(id)] : SliceId();
        if (placed && m_profile.rankOf(placed) == rank)
            return placed;
        const auto other = m_others.find({rank, id});
        return other == m_others.end() ? SliceId() : other->second;
    }

private:
    std::uint64_t placeOf(std::int64_t id) const
    {
        return static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(m_firstId);
    }

    const Profile& m_profile;
    std::int64_t m_firstId = 0;
    std::vector<SliceId> m_table;
    absl::flat_hash_map<std::pair<RankId, std::int64_t>, SliceId> m_others;
};

} // namespace

void linkLaunches(ProfileBuilder& builder, SliceRelations& relations)
{
    const CallsById calls(builder.profile(), std::exchange(relations.launchCalls, {}));
    for (const SliceRelations::Correlation& work : relations.launchedWork)
        builder.setLauncher(work.slice, calls.find(builder.profile().rankOf(work.slice), work.id));
}

void linkByExternalId(ProfileBuilder& builder, const SliceRelations& relations)
{
    struct Named {
        SliceId op;
        int opCount = 0;
    };
    const Profile& profile = builder.profile();
    const Slices& slices = profile.slices;
    const auto keyOf = [&](SliceId slice) {
        return std::pair(profile.rankOf(slice), externalIdOf(relations, slice).value_or(0));
    };

    std::vector<SliceId> unlinked;
    absl::flat_hash_map<std::pair<RankId, std::int64_t>, Named> named;
    for (const SliceId slice : relations.slices) {
        if (relations.roles[slice] == SliceRole::StreamWork && !slices.launcher[slice] && keyOf(slice).second > 0) {
            unlinked.push_back(slice);
            named.try_emplace(keyOf(slice));
        }
    }
    if (unlinked.empty() || !areExternalIdsSound(slices, relations))
        return;

    for (const SliceId slice : relations.slices) {
        const auto found = relations.roles[slice] == SliceRole::HostWork ? named.find(keyOf(slice)) : named.end();
        if (found != named.end())
            found->second = {slice, found->second.opCount + 1};
    }
    for (const SliceId work : unlinked) {
        const Named& candidate = named[keyOf(work)];
        if (candidate.opCount == 1 && slices.start[candidate.op] <= slices.start[work])
            builder.setLauncher(work, candidate.op);
    }
}

void chargeToLaunchingOps(ProfileBuilder& builder, const SliceRelations& relations, OpTable& ops)
{
    const Profile& profile = builder.profile();
    const Slices& slices = profile.slices;
    const auto awaitsOp = [&](SliceId work) {
        return relations.roles[work] == SliceRole::StreamWork && !slices.op[work];
    };
    SparseColumn<SliceId, SliceId> opsAround;
    opsAround.prepareForChunks(relations.slices.last);
    forEachRowOnAllCores(relations.slices, [&](SliceId work) {
        if (awaitsOp(work) && slices.launcher[work])
            opsAround.set(work, opAroundLaunch(slices, relations, work));
    });

    // Kernels with the same details, launched by ops with the same details, get the same details again.
    absl::flat_hash_map<std::pair<DetailsId, DetailsId>, DetailsId> joinedDetails;
    for (const SliceId work : relations.slices) {
        if (!awaitsOp(work))
            continue;
        builder.setSelfTime(work, slices.duration[work]);
        const SliceId launch = slices.launcher[work];
        SliceId owner = opsAround[work];
        if (!owner && launch && relations.rangeWaitingFor)
            owner = relations.rangeWaitingFor(launch);
        // An annotation was opened far up the stack, so only the launch says which function started the work.
        const StackId stack = launch && slices.op[launch] ? profile.ops[slices.op[launch]].stack : StackId();
        if (!owner) {
            ops.assign(work, ops.unattributed(work, stack), SliceKind::Accelerator);
            continue;
        }
        ops.assign(work, ops.ofLaunchedWork(work, slices.op[owner], stack), SliceKind::Accelerator, false);
        builder.setStep(work, slices.step[owner]);
        const auto [joined, isNew] = joinedDetails.try_emplace({slices.details[work], slices.details[owner]});
        if (isNew) {
            SliceDetails details = profile.detailsOf(work);
            details.signature = profile.detailsOf(owner).signature;
            joined->second = builder.details(details);
        }
        builder.detailsOfSlices().set(work, joined->second);
    }
}

void linkLaunchesByOp(Profile& profile)
{
    Slices& slices = profile.slices;
    bool anyUnlinked = false;
    for (const Lane& lane : profile.lanes) {
        for (const SliceId slice : lane.nests ? IdRange<SliceId>() : lane.slices)
            anyUnlinked = anyUnlinked || isUnlinkedExecutorWork(profile, slice);
    }
    if (!anyUnlinked)
        return;

    const SlicesByOp slicesByOp(profile);
    for (const OpId op : profile.ops.ids()) {
        SliceId latestOnHost;
        for (const SliceId slice : slicesByOp[op]) {
            if (slices.kind[slice] == SliceKind::Cpu)
                latestOnHost = slice;
            else if (latestOnHost && slices.step[latestOnHost] == slices.step[slice] &&
                     isUnlinkedExecutorWork(profile, slice))
                slices.launcher.edit().set(slice, latestOnHost);
        }
    }
}

} // namespace opscope
