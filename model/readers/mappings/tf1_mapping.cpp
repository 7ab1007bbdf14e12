#include "base/text.h"
#include "readers/mappings/mappings.h"
#include "readers/tfprof/graph_devices.h"
#include "readers/tfprof/input_name.h"
#include "readers/trace/marks.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

namespace opscope {
namespace {

constexpr std::string_view kComputeSuffix = " Compute";

bool holdsOps(std::string_view process)
{
    return process.ends_with(kComputeSuffix);
}

class Tf1Mapping {
public:
    explicit Tf1Mapping(Events& events)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.draft()), m_runs(events.runs),
          m_devices(m_builder, events.clock, events.rank)
    {
    }

    void apply()
    {
        m_profile.producer = "TensorFlow 1 timeline";
        m_profile.stacksHint = "A TensorFlow 1 timeline records no Python stacks. Open the RunMetadata that it was "
                               "made from, with the graph and the op log.";
        std::vector<DeviceName> names;
        for (const Process& process : m_events.processes) {
            if (holdsOps(m_builder[process.name]))
                names.push_back(deviceNameOf(m_builder[process.name]));
        }
        if (GraphDevices::lacksStreams(names))
            noteMissingStreams(m_builder);
        // The host's records name the types and decide who counts a run, so they go first.
        for (const bool hostPass : {true, false}) {
            for (const LaneId lane : m_events.lanes()) {
                const std::string process = m_events.processName(lane);
                if (!holdsOps(process))
                    continue;
                const GraphDevices::Place& place = m_devices.place(deviceNameOf(process), names);
                if ((place.kind == RunKind::Cpu) == hostPass)
                    mapLane(lane, place);
            }
        }
        linkInputs();
        m_events.placeOtherLanes(DeviceRole::Other);
        addCounters(m_events, true);
        addTensorBytes();
    }

private:
    static DeviceName deviceNameOf(std::string_view process)
    {
        return DeviceName(process.substr(0, process.size() - kComputeSuffix.size()));
    }

    void mapLane(LaneId lane, const GraphDevices::Place& place)
    {
        m_builder.progress().check();
        m_events.lane(lane).device = place.device;
        for (const RunId run : m_events.lane(lane).runs) {
            // A thread id here is only a row that the writer packed slices into.
            m_runs.lane[run] = place.opLane;
            const StringId name = m_events.textId(run, Key::Name) ? m_events.textId(run, Key::Name) : m_runs.name[run];
            m_runs.name[run] = name;
            if (place.kind == RunKind::Drawn)
                continue;
            Node& node = m_nodes[name];
            if (!node.op) {
                const std::string_view type = text::before(m_events.text(run, Key::Op), "#");
                node = {m_profile.ops.add({.path = m_builder.splitPath(m_builder[name]),
                                           .type = m_builder.intern(type.empty() ? "Memcpy" : type)}),
                        run};
            }
            m_runs.op[run] = node.op;
            m_runs.kind[run] = place.kind;
            m_runs.self[run] = m_runs.duration[run];
            m_runs.counted[run] = m_runs.kind[node.firstRun] == place.kind ? 1 : 0;
            if (m_runs.counted[run] != 0)
                m_builder.insert(m_profile.ops[node.op].devices, place.name);
        }
    }

    OpId opNamed(std::string_view name) const
    {
        for (const std::string_view spelling : {name, text::withoutNumber(name, "/_")}) {
            if (const auto found = m_nodes.find(m_profile.strings.find(spelling)); found != m_nodes.end())
                return found->second.op;
        }
        return {};
    }

    void linkInputs()
    {
        for (const RunId run : m_events.slices()) {
            if (!m_runs.op[run] || m_nodes[m_runs.name[run]].firstRun != run)
                continue;
            std::vector<Input> inputs;
            m_events.facts.forEach(m_events.factsOf(run), [&](Key key, std::int64_t value) {
                if (key != Key::Input)
                    return;
                const std::string_view fact = m_builder[StringId(static_cast<std::size_t>(value))];
                const InputName name(text::after(fact, " "));
                const auto position = static_cast<std::int32_t>(text::toInteger(text::before(fact, " ")).value_or(0));
                inputs.push_back({opNamed(name.producer), position, name.slot, name.control});
            });
            std::stable_sort(inputs.begin(), inputs.end(),
                             [](const Input& a, const Input& b) { return a.position < b.position; });
            Op& op = m_profile.ops[m_runs.op[run]];
            op.firstInput = static_cast<std::uint32_t>(m_profile.inputs.size());
            op.inputCount = static_cast<std::uint32_t>(inputs.size());
            m_profile.inputs.insert(m_profile.inputs.end(), inputs.begin(), inputs.end());
        }
    }

    /// An object is named after a tensor, and its snapshot describes it as protobuf text.
    void addTensorBytes()
    {
        static const RE2 kRequested(R"(requested_bytes: (\d+))");
        for (const Mark& mark : m_events.marks) {
            const OpId op =
                mark.kind == Mark::Kind::Snapshot ? opNamed(text::before(m_builder[mark.name], ":")) : OpId();
            std::int64_t bytes = 0;
            if (op &&
                RE2::PartialMatch(m_builder[m_events.facts.text(mark.facts, Key::Snapshot)], kRequested, &bytes)) {
                m_profile.tallies.push_back(
                    {.op = op, .device = m_events.lane(mark.lane).device, .time = mark.time, .outputBytes = bytes});
            }
        }
    }

    struct Node {
        OpId op;
        RunId firstRun;
    };

    Events& m_events;
    ProfileBuilder& m_builder;
    Profile& m_profile;
    Runs& m_runs;
    GraphDevices m_devices;
    absl::flat_hash_map<StringId, Node> m_nodes;
};

} // namespace

bool isTf1Timeline(Events& events)
{
    if (!events.anyProcess(holdsOps))
        return false;
    for (const RunId run : events.slices()) {
        if (text::lowered(events.builder[events.category(run)]) == "op")
            return true;
    }
    return false;
}

void mapTf1Timeline(Events& events)
{
    Tf1Mapping(events).apply();
}

} // namespace opscope
