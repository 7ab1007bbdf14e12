#include "readers/replays/replays.h"

#include "base/units.h"
#include "passes/nesting.h"
#include "passes/short_names.h"
#include "passes/work_names.h"
#include "readers/replays/capture_choice.h"
#include "readers/replays/capture_folder.h"
#include "readers/replays/repeating_run.h"

#include <fmt/format.h>

namespace opscope {
namespace {

const TextKey kLaunchedKernel{"kernel"};

class ReplayAttribution {
public:
    ReplayAttribution(Events& events, const SliceRelations& relations, OpTable& ops, std::vector<CaptureCalls> captures,
                      const std::vector<NodeOrigin>& origins)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.profile()), m_slices(events.slices),
          m_relations(relations), m_ops(ops), m_origins(origins), m_captures(std::move(captures)),
          m_own(m_builder.progress()), m_ofOrigins(m_builder.progress())
    {
    }

    void run(std::string_view howToRecord)
    {
        const std::vector<GraphReplay> replays = listReplays(m_events, m_relations);
        if (!replays.empty() && !m_captures.empty()) {
            m_own.add(m_profile, m_relations.slices, m_captures, std::nullopt);
            fitGraphsWithIds(replays);
        }

        std::int64_t unmatchedCount = 0;
        for (const GraphReplay& replay : replays) {
            m_builder.progress().check();
            const Attribution& found = attributionOf(replay);
            for (std::size_t i = 0; i < found.nodes.size(); ++i)
                assign(replay.work[i], found.nodes[i]);
            for (std::size_t i = 0; i < found.places.size(); ++i)
                m_ops.placeInReplay(replay.work[i], found.places[i]);
            unmatchedCount += found.places.empty() ? 0 : 1;
        }
        if (unmatchedCount > 0) {
            m_builder.notes().add(fmt::format(
                "no capture could be verified for {} of {}, so the kernels inside have no "
                "ops or shapes; {}",
                units::grouped(unmatchedCount), units::counted(std::ssize(replays), "graph replay"), howToRecord));
        }
    }

private:
    /// Holds, for each piece of a replay's work, either its node with ids of the recording, or else its place.
    struct Attribution {
        std::vector<CapturedNode> nodes;
        std::vector<PathId> places;
    };

    bool isEarlierOnRank(RankId rank, Ticks end, SliceId launch) const
    {
        return rank == m_profile.rankOf(launch) && end <= m_slices.start[launch];
    }

    std::vector<ReplayedWork> workOf(const GraphReplay& replay) const
    {
        std::vector<ReplayedWork> work;
        for (const SliceId slice : replay.work) {
            const std::string_view name = m_events.name(slice);
            work.push_back({name, kindOfKernel(name) == WorkKind::Copy, m_slices.lane[slice]});
        }
        return work;
    }

    /// Returns the file's own captures that the replay fits, and that `mayBeIt` accepts.
    std::vector<Fit> ownFitsOf(const GraphReplay& replay,
                               const std::function<bool(const CapturedGraph&)>& mayBeIt) const
    {
        return fitsOf(m_own, replay, workOf(replay), [&](const CapturedGraph& graph) {
            return isEarlierOnRank(graph.rank, graph.end, replay.launch) && mayBeIt(graph);
        });
    }

    /// Finds the captures that each graph with an id may come from, by the first of its replays.
    void fitGraphsWithIds(std::vector<GraphReplay> replays)
    {
        std::ranges::stable_sort(replays, {}, [&](const GraphReplay& replay) { return m_slices.start[replay.launch]; });
        for (const GraphReplay& replay : replays) {
            m_builder.progress().check();
            auto& fitsOfGraphs = m_fitsOfGraphs[m_profile.rankOf(replay.launch)];
            if (replay.graphId != 0 && !fitsOfGraphs.contains(replay.graphId))
                fitsOfGraphs[replay.graphId] = ownFitsOf(replay, [](const CapturedGraph&) { return true; });
        }
        for (auto& ofRank : m_fitsOfGraphs)
            narrowByGraphIds(ofRank.second);
    }

    /// Works out the attribution once for all replays that are alike in what it depends on.
    const Attribution& attributionOf(const GraphReplay& replay)
    {
        const auto earlierCaptures = std::ranges::count_if(m_captures, [&](const CaptureCalls& capture) {
            return isEarlierOnRank(m_profile.rankOf(capture.begin), capture.end, replay.launch);
        });
        // A step may be a loop of very many replays, whose position matters only among the captures that there are.
        const bool hasChoice = m_captures.size() > 1 || m_events.captureFolder != nullptr;
        std::vector<std::int64_t> key{m_slices.op[replay.launch].index,
                                      m_profile.rankOf(replay.launch).index,
                                      replay.batchSize.value_or(-1),
                                      replay.graphId,
                                      earlierCaptures,
                                      hasChoice ? static_cast<std::int64_t>(replay.position) : 0,
                                      hasChoice ? static_cast<std::int64_t>(replay.countInStep) : 0};
        for (const SliceId work : replay.work) {
            key.insert(key.end(), {m_slices.name[work].index, m_slices.lane[work].index,
                                   m_events.number(work, kNodeOrigin).value_or(-1)});
        }
        const auto [entry, isNew] = m_attributions.try_emplace(std::move(key));
        if (isNew)
            entry->second.nodes = nodesOf(replay);
        if (isNew && entry->second.nodes.empty() && replay.work.size() > 1)
            entry->second.places = placesOf(replay);
        return entry->second;
    }

    std::vector<CapturedNode> nodesOf(const GraphReplay& replay)
    {
        const auto belowLaunch = [&](std::vector<CapturedNode> nodes, const Profile& tables) {
            const Op launch = m_profile.ops[m_slices.op[replay.launch]];
            for (CapturedNode& node : nodes)
                node = moved(node, tables, m_builder, launch.path, launch.stack);
            return nodes;
        };
        if (std::vector<CapturedNode> nodes = nodesByOrigins(replay); !nodes.empty())
            return belowLaunch(std::move(nodes), m_ofOrigins.profile());

        const std::vector<Fit>& ofGraph = m_fitsOfGraphs[m_profile.rankOf(replay.launch)][replay.graphId];
        const auto suitsId = [&](const CapturedGraph& graph) {
            return replay.graphId == 0 || std::ranges::count(ofGraph, &graph, &Fit::graph) > 0;
        };
        if (std::vector<CapturedNode> nodes = chooseCapture(ownFitsOf(replay, suitsId), replay); !nodes.empty())
            return belowLaunch(std::move(nodes), m_own.tables());
        if (m_events.captureFolder == nullptr)
            return {};
        const CaptureLibrary& beside = m_events.captureFolder->capturesFor(
            m_profile.rankName(m_profile.rankOf(replay.launch)), replay.batchSize, m_builder.notes());
        std::vector<Fit> fits = fitsOf(beside, replay, workOf(replay), [](const CapturedGraph&) { return true; });
        return belowLaunch(chooseCapture(std::move(fits), replay), beside.tables());
    }

    /// Returns the call that began the capture in which `slice` lies, or none.
    SliceId beginOfCaptureAround(SliceId slice, Ticks time) const
    {
        for (const CaptureCalls& capture : m_captures) {
            if (m_profile.rankOf(capture.begin) == m_profile.rankOf(slice) && m_slices.start[capture.begin] <= time &&
                time <= capture.end)
                return capture.begin;
        }
        return {};
    }

    /// Returns the nodes of a replay whose work says when its nodes were made. The result is empty unless all of it
    /// does, and some of it was made within a range.
    std::vector<CapturedNode> nodesByOrigins(const GraphReplay& replay)
    {
        std::vector<CapturedNode> nodes;
        absl::flat_hash_set<SliceId> runs;
        for (const SliceId work : replay.work) {
            const std::int64_t position = m_events.number(work, kNodeOrigin).value_or(-1);
            if (position < 0 || position >= std::ssize(m_origins))
                return {};
            const NodeOrigin& origin = m_origins[static_cast<std::size_t>(position)];
            const SliceId slice = opAt(m_profile, m_relations, origin.lane, origin.time);
            if (!slice || !m_slices.op[slice]) {
                nodes.push_back({.call = m_ofOrigins.capturedCall({})});
                continue;
            }
            const SliceId begin = beginOfCaptureAround(slice, origin.time);
            nodes.push_back(describeNode(m_profile, slice, begin, m_ofOrigins));
            nodes.back().startsRun = runs.insert(opWithinCapture(m_profile, slice, begin)).second;
        }
        const auto hasOp = [](const CapturedNode& node) { return static_cast<bool>(node.type); };
        return std::ranges::any_of(nodes, hasOp) ? nodes : std::vector<CapturedNode>();
    }

    /// Returns each kernel's short name, below `(layer 3)` or the like if it is in a repeating run.
    std::vector<PathId> placesOf(const GraphReplay& replay)
    {
        std::vector<StringId> names;
        for (const SliceId work : replay.work)
            names.push_back(m_slices.name[work]);
        std::vector<PathId>& places = m_placesOfNames[names];
        if (!places.empty())
            return places;

        places.resize(names.size());
        const std::vector<RepeatingRun> runs = findRepeatingRuns(names);
        for (std::size_t which = 0; which < runs.size(); ++which) {
            const RepeatingRun& run = runs[which];
            const std::string letter = runs.size() > 1 ? fmt::format("{} ", static_cast<char>('A' + which)) : "";
            for (std::size_t offset = 0; offset < run.length(); ++offset)
                places[run.first + offset] =
                    m_builder.path({}, fmt::format("(layer {}{})", letter, offset / run.period));
        }
        for (std::size_t i = 0; i < names.size(); ++i)
            places[i] = m_builder.path(places[i], shortNameOf(names[i]));
        return places;
    }

    StringId shortNameOf(StringId kernelName)
    {
        return m_shortNames.get(kernelName, [&] { return m_builder.intern(shortKernelName(m_builder[kernelName])); });
    }

    void assign(SliceId work, const CapturedNode& node)
    {
        // A kernel that no op has launched stands for itself.
        const StringId type = node.type ? node.type : m_slices.name[work];
        const OpId op =
            m_ops.get(node.type ? node.path : m_builder.path(node.path, type), type, node.stack, node.gradient);
        m_builder.op(op).role = node.role;
        m_ops.assign(work, op, SliceKind::Accelerator, node.startsRun || !node.type);
        m_builder.setSelfTime(work, m_slices.duration[work]);
        m_builder.setStep(work, m_slices.step[m_slices.launcher[work]]);
        SliceDetails details = m_profile.detailsOf(work);
        details.signature = node.signature;
        details.captured = node.call;
        m_builder.setDetails(work, details);
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Profile& m_profile;
    const Slices& m_slices;
    const SliceRelations& m_relations;
    OpTable& m_ops;
    const std::vector<NodeOrigin>& m_origins;
    /// These hold the captures of the file itself, as calls and as graphs.
    std::vector<CaptureCalls> m_captures;
    CaptureLibrary m_own;
    /// Holds the fits among those for each rank, by the ids of its graphs.
    std::map<RankId, std::map<std::int64_t, std::vector<Fit>>> m_fitsOfGraphs;
    /// Holds the tables for nodes that were found by their origins.
    ProfileBuilder m_ofOrigins;
    std::map<std::vector<std::int64_t>, Attribution> m_attributions;
    std::map<std::vector<StringId>, std::vector<PathId>> m_placesOfNames;
    Memo<StringId, StringId> m_shortNames;
};

} // namespace

std::vector<CaptureCalls> markCapturedLaunches(Events& events, const SliceRelations& relations)
{
    Memo<StringId, bool> begins;
    const auto beginsCapture = [&](SliceId call) {
        return begins.get(events.slices.name[call],
                          [&] { return purposeOfCall(events.name(call)) == CallPurpose::BeginCapture; });
    };
    bool hasAny = false;
    for (const SliceId slice : relations.slices)
        hasAny = hasAny || (relations.roles[slice] == SliceRole::RuntimeCall && beginsCapture(slice));
    if (!hasAny)
        return {};

    ProfileBuilder& builder = events.builder;
    std::vector<CaptureCalls> captures = findCaptures(builder.profile(), relations.slices);
    for (const CaptureCalls& capture : captures) {
        for (const SliceId launch : capture.launches)
            builder.setDetails(
                launch, {.captured = builder.capturedCall({}), .kernelName = events.textId(launch, kLaunchedKernel)});
    }
    return captures;
}

void attributeReplays(Events& events, const SliceRelations& relations, OpTable& ops, std::vector<CaptureCalls> captures,
                      const std::vector<NodeOrigin>& origins, std::string_view howToRecord)
{
    ReplayAttribution(events, relations, ops, std::move(captures), origins).run(howToRecord);
}

} // namespace opscope
