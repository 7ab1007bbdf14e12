#include "readers/tfprof/graph_builder.h"

#include "readers/tfprof/input_name.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

bool isVariable(std::string_view type)
{
    return type == "Variable" || type == "VariableV2" || type == "VarHandleOp" || type == "AutoReloadVariable" ||
           type == "TemporaryVariable";
}

/// Returns the name of the op whose gradient `name` computes. It is empty for an ordinary op.
std::string_view forwardName(std::string_view name)
{
    constexpr std::string_view kOpening = "gradients/";
    const std::size_t opening = name.find(kOpening);
    const std::size_t closing = opening == std::string_view::npos ? opening : name.find("_grad/");
    if (closing == std::string_view::npos)
        return {};
    const std::size_t first = opening + kOpening.size();
    return name.substr(first, closing < first ? std::string_view::npos : closing - first);
}

} // namespace

GraphBuilder::GraphBuilder(ProfileBuilder& builder)
    : m_builder(builder), m_devices(builder, Clock{}, builder.addRank({}))
{
    Provenance& provenance = builder.provenance();
    provenance.producer = "TensorFlow (tfprof)";
    provenance.mean = Mean::PerOp;
    provenance.isTfprofGraph = true;
    provenance.stacksHint = "Python stacks come from the op log, usually a file named tfprof_log. Open it together "
                            "with the graph and the runs.";
    provenance.flopsHint = "Flops come from the op log, usually a file named tfprof_log, and need known shapes.";
}

PathId GraphBuilder::pathOf(std::string_view name)
{
    const std::size_t slash = name.rfind('/');
    if (slash == std::string_view::npos)
        return m_builder.path({}, name);
    if (!m_lastScope || name.substr(0, slash) != m_lastScopeName) {
        m_lastScope = m_builder.splitPath(name.substr(0, slash));
        m_lastScopeName = name.substr(0, slash);
    }
    return m_builder.path(m_lastScope, name.substr(slash + 1));
}

OpId GraphBuilder::findOrAdd(std::string_view name)
{
    const PathId path = pathOf(name);
    OpId& op = m_opByPath.grownTo(path);
    if (!op) {
        op = m_builder.addOp({.path = path});
        m_typeSources.push_back(TypeSource::Name);
        m_lastMention.emplace_back();
    }
    return op;
}

bool GraphBuilder::offerType(OpId op, std::string_view type, TypeSource source)
{
    if (source <= m_typeSources[op] || (type.empty() && source != TypeSource::Graph))
        return false;
    m_typeSources[op] = source;
    m_hasGraph = m_hasGraph || source == TypeSource::Graph;
    (*this)[op].type = m_builder.intern(type);
    return true;
}

void GraphBuilder::setInputs(OpId op, const std::vector<std::string_view>& written)
{
    std::vector<Input> inputs;
    const std::size_t first = m_builder.profile().inputs.size();
    for (const std::string_view spelling : written) {
        const InputName name(spelling);
        m_unlinkedInputs.emplace_back(first + inputs.size(), pathOf(name.producer));
        inputs.push_back(
            {.position = static_cast<std::int32_t>(inputs.size()), .slot = name.slot, .control = name.control});
    }
    m_builder.setInputs(op, inputs);
}

StringId GraphBuilder::shapeText(const std::vector<std::int64_t>& sizes)
{
    fmt::memory_buffer shape;
    for (const std::int64_t size : sizes) {
        const fmt::format_int digits(size);
        if (shape.size() > 0)
            shape.push_back('x');
        shape.append(digits.data(), digits.data() + digits.size());
    }
    return m_builder.intern({shape.data(), shape.size()});
}

void GraphBuilder::setShape(OpId op, const std::vector<std::int64_t>& sizes)
{
    (*this)[op].shape = shapeText(sizes);
    if (sizes.empty() || !isVariable(m_builder[(*this)[op].type]) || *std::min_element(sizes.begin(), sizes.end()) <= 0)
        return;
    std::int64_t product = 1;
    for (const std::int64_t size : sizes) {
        if (__builtin_mul_overflow(product, size, &product))
            throw FileError("a variable has more parameters than the limit of 2^63");
    }
    (*this)[op].parameters = product;
}

void GraphBuilder::mention(OpId op, StepId step)
{
    if (std::exchange(m_lastMention[op], step) != step)
        m_mentions.emplace_back(op, step);
}

Ticks GraphBuilder::checkedDuration(Ticks duration)
{
    if (duration < 0)
        m_builder.notes().add(repairs::kNegativeDuration);
    return std::max<Ticks>(duration, 0);
}

SliceId GraphBuilder::addSlice(OpId op, StepId step, const GraphDevices::Place& place, Ticks start, Ticks duration)
{
    if (start <= 0)
        return {};
    duration = checkedDuration(duration);
    return m_builder.addSlice({.start = start,
                               .duration = duration,
                               .self = place.kind == SliceKind::Drawn ? 0 : duration,
                               .lane = place.opLane,
                               .op = op,
                               .step = step,
                               .kind = place.kind,
                               .counted = place.kind == SliceKind::Cpu});
}

void GraphBuilder::addBlock(GraphDevices::Place& place, const Allocation& block)
{
    m_builder.addAllocation(m_devices.memoryOf(place), block);
}

void GraphBuilder::addBytesInUse(GraphDevices::Place& place, Ticks time, std::int64_t bytes)
{
    m_builder.addSample(m_devices.memoryOf(place), {time, static_cast<double>(bytes)});
}

void GraphBuilder::addOtherSlice(std::string_view name, StepId step, const GraphDevices::Place& place, Ticks start,
                                 Ticks duration)
{
    if (start > 0) {
        m_builder.addSlice({.start = start,
                            .duration = checkedDuration(duration),
                            .lane = place.otherLane,
                            .step = step,
                            .name = m_builder.intern(name)});
    }
}

void GraphBuilder::linkGradients()
{
    const Profile& profile = m_builder.profile();
    // Only names below a scope that ends in `_grad` need a closer look.
    Column<PathId, bool> belowGrad(profile.paths.size());
    for (const PathId path : profile.paths.ids()) {
        const PathId parent = profile.paths[path].parent;
        belowGrad[path] = parent && (belowGrad[parent] || m_builder[profile.paths[parent].part].ends_with("_grad"));
    }
    Column<PathId, OpId> forwardOfScope(profile.paths.size());
    std::string name;
    for (const OpId op : profile.ops.ids()) {
        const Path path = profile.paths[profile.ops[op].path];
        if (!belowGrad[profile.ops[op].path])
            continue;
        OpId forward = forwardOfScope[path.parent];
        if (!forward) {
            profile.writeName(profile.ops[op].path, name);
            const std::string_view wanted = forwardName(name);
            if (wanted.empty())
                continue;
            forward = find(wanted);
            if (wanted.end() != std::string_view(name).end())
                forwardOfScope[path.parent] = forward;
        }
        m_builder.op(op).gradient = true;
        m_builder.op(op).forward = forward;
    }
    // As in tfprof, a gradient goes under its forward op's stack only if both have a stack.
    for (const OpId id : profile.ops.ids()) {
        Op& op = m_builder.op(id);
        if (op.forward && (!op.stack || profile.ops[op.forward].gradient || !profile.ops[op.forward].stack))
            op.forward = {};
    }
}

void GraphBuilder::finish()
{
    const Profile& profile = m_builder.profile();
    for (const auto& [input, producerPath] : m_unlinkedInputs)
        m_builder.setProducer(input, m_opByPath.grownTo(producerPath));
    std::sort(m_mentions.begin(), m_mentions.end());
    m_mentions.erase(std::unique(m_mentions.begin(), m_mentions.end()), m_mentions.end());
    for (const auto& mention : m_mentions)
        ++m_builder.op(mention.first).recordedSteps;
    for (const OpId op : profile.ops.ids()) {
        if (!profile.ops[op].type)
            m_builder.op(op).type = m_builder.intern(profile.name(op));
    }
    linkGradients();
}

} // namespace opscope
