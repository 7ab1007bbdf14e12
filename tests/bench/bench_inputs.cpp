// Writes large simulated recordings, the same for the same arguments.
//
//     bench_inputs tfprof OPS FILE | torch MEGABYTES FILE | xspace MEGABYTES FILE

#include "tfprof.pb.h"
#include "writers/sink.h"
#include "xspace.pb.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace {

using namespace opscope;

std::mt19937_64 generator(20170301);

std::int64_t below(std::int64_t limit)
{
    return static_cast<std::int64_t>(generator() % static_cast<std::uint64_t>(limit));
}

constexpr std::int64_t kEpochMicros = 1'700'000'000'000'000;
constexpr std::array kTypes{"MatMul",   "Add",   "Mul",     "Sigmoid", "Tanh",  "Split",
                            "ConcatV2", "Const", "Reshape", "Sum",     "Switch"};

std::string cellName(std::int64_t id)
{
    return fmt::format("seq2seq/decoder_{}/attention_{}/lstm_cell/{}_{}", id / 5000, id / 50 % 100,
                       kTypes[static_cast<std::size_t>(id) % kTypes.size()], id % 50);
}

/// An unrolled recurrent network of three steps; every other op is a gradient.
void fillNode(pb::ProfileNode& node, std::int64_t id)
{
    const std::string device = "/job:localhost/replica:0/task:0/device:cpu:0";
    node.set_op(kTypes[static_cast<std::size_t>(id / 2) % kTypes.size()]);
    node.set_name(id % 2 == 0 ? cellName(id / 2) : fmt::format("gradients/{}_grad/{}", cellName(id / 2), node.op()));
    node.set_id(id);
    node.set_canonical_device(device);
    node.set_host_device(device);
    node.add_op_types(device);
    node.add_op_types(node.op());
    for (std::int32_t position = 0; position < 2 && id > 0; ++position)
        (*node.mutable_inputs())[position] = id - 1 - below(std::min<std::int64_t>(id, 3000));
    (*node.mutable_output_shapes())[0].add_int64_values(64 << below(4));
    const std::int64_t site = below(400);
    for (std::int64_t depth = 0; depth < 16; ++depth) {
        pb::CodeDef::Trace& frame = *node.mutable_trace()->add_traces();
        frame.set_file_id(depth / 4);
        frame.set_function_id(4 + depth);
        frame.set_lineno(static_cast<std::int32_t>(10 + (depth < 4 ? depth : site >> (15 - depth) / 2)));
    }
    for (std::int64_t step = 0; step < 3; ++step) {
        pb::ExecProfile& exec = (*node.mutable_execs())[step];
        pb::Tuple& time = *(*exec.mutable_cpu_execs())[device].add_times();
        time.add_int64_values(kEpochMicros + step * 100'000'000 + id * 12 + below(10));
        time.add_int64_values(1 + below(40));
        exec.set_run_count(1);
        exec.set_all_start_micros(time.int64_values(0));
        exec.set_latest_end_micros(time.int64_values(0) + time.int64_values(1));
        exec.add_devices(device);
        exec.add_memory_execs()->set_requested_bytes(256 << below(8));
    }
}

void writeTfprof(Sink& sink, std::int64_t ops)
{
    for (std::int64_t id = 0; id < ops; ++id) {
        pb::ProfileProto part;
        fillNode((*part.mutable_nodes())[id], id);
        part.AppendToString(&sink.text);
        sink.drain();
    }
    pb::ProfileProto rest;
    rest.set_has_trace(true);
    for (std::int64_t step = 0; step < 3; ++step)
        rest.add_steps(step);
    for (std::int64_t id = 0; id < 20; ++id)
        (*rest.mutable_id_to_string())[id] =
            id < 4 ? fmt::format("{}_{}.py", id < 2 ? "seq2seq_attention" : "layers", id) : fmt::format("build_{}", id);
    rest.AppendToString(&sink.text);
}

/// Steps of a GPU model with stacks, modules, launches and memory events, spelled as PyTorch spells them.
class TorchWriter {
public:
    explicit TorchWriter(Sink& sink) : m_sink(sink) {}

    void write(std::int64_t bytes)
    {
        constexpr int kLayers = 400;
        m_sink.text += "{\"schemaVersion\": 1, \"traceEvents\": [\n{}";
        for (std::int64_t step = 0; m_bytes < bytes; ++step) {
            slice("user_annotation", fmt::format("ProfilerStep#{}", step), 1, m_nanos, kLayers * 100'000, "");
            for (int layer = 0; layer < kLayers; ++layer, m_nanos += 100'000)
                writeLayer(layer);
        }
        m_sink.text += "\n]}\n";
    }

private:
    void event(const std::string& text)
    {
        m_sink.text.append(",\n").append(text);
        m_bytes += std::ssize(text) + 2;
        m_sink.drain();
    }

    void slice(std::string_view category, std::string_view name, int thread, std::int64_t start, std::int64_t length,
               std::string_view arguments)
    {
        event(fmt::format(
            R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {}.{:03}, "dur": {}.{:03}, "args": {{{}"Ev Idx": 7}}}})",
            category, name, thread == 1 ? 4242 : 0, thread, start / 1000, start % 1000, length / 1000, length % 1000,
            arguments));
    }

    void writeLayer(int layer)
    {
        const auto python = [&] { return fmt::format(R"("Python parent id": {}, "Python id": {}, )", m_id, m_id + 1); };
        const std::string type = kTypes[static_cast<std::size_t>(layer) % kTypes.size()];
        slice("python_function", fmt::format("nn.Module: Block_{}", layer), 1, m_nanos + 100, 99'000, python());
        slice("python_function", fmt::format("torch/nn/modules/module.py({}): _call_impl", 1500 + layer % 7), 1,
              m_nanos + 200, 98'000, python());
        slice("python_function", fmt::format("model.py({}): forward", 20 + layer % 40), 1, m_nanos + 300, 97'000,
              python());
        for (std::int64_t call = 0; call < 3; ++call) {
            const std::int64_t start = m_nanos + 1000 + call * 30'000;
            const std::string link = fmt::format(R"("External id": {0}, "correlation": {0}, )", ++m_id);
            for (std::int64_t depth = 0; depth < 2; ++depth) {
                slice(
                    "cpu_op", fmt::format("aten::{}_{}", type, depth), 1, start + depth * 500,
                    25'000 - depth * 4000 + below(999),
                    fmt::format(
                        R"("External id": {}, "Record function id": 0, "Concrete Inputs": ["", "", "1"], "Input type": ["float", "float", "Scalar"], )"
                        R"("Input Strides": [[2048, 64, 1], [64, 1], []], "Input Dims": [[8, 32, 64], [{}, 64], []], )",
                        m_id, 64 << layer % 4));
            }
            if (call == 0) {
                slice("cuda_runtime", "cudaLaunchKernel", 1, start + 2000, 4000, link);
                slice("kernel", fmt::format("void simulated::{}_kernel<float, 128>(float*, float const*, int)", type),
                      7, start + 9000, 5000 + below(80'000),
                      link + R"("device": 0, "stream": 7, "grid": [64, 1, 1], "block": [128, 1, 1], )");
            } else {
                event(fmt::format(
                    R"({{"ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "[memory]", "pid": 4242, "tid": 1, "ts": {}, "args": )"
                    R"({{"Total Reserved": 0, "Total Allocated": {}, "Bytes": {}, "Device Id": 0, "Device Type": 1, "Addr": {}}}}})",
                    start / 1000 + 3, call == 1 ? 8192 : 0, call == 1 ? 8192 : -8192, 94'000'000 + layer * 64));
            }
        }
    }

    Sink& m_sink;
    std::int64_t m_bytes = 0;
    std::int64_t m_id = 0;
    std::int64_t m_nanos = 7'000'000'000'000;
};

/// A host plane whose threads run graph ops inside steps.
void writeXSpace(Sink& sink, std::int64_t bytes)
{
    constexpr std::int64_t kOps = 2000;
    constexpr std::int64_t kBytesPerEvent = 40;
    pb::XPlane head;
    head.set_name("/host:CPU");
    (*head.mutable_stat_metadata())[1].set_name("step_num");
    (*head.mutable_stat_metadata())[2].set_name("id");
    (*head.mutable_event_metadata())[0].set_name("train");
    for (std::int64_t id = 1; id <= kOps; ++id)
        (*head.mutable_event_metadata())[id].set_name(
            fmt::format("{}:{}", cellName(id), kTypes[static_cast<std::size_t>(id) % kTypes.size()]));
    std::string plane = head.SerializeAsString();
    for (std::int64_t thread = 0; thread < 32; ++thread) {
        pb::XPlane part;
        pb::XLine& line = *part.add_lines();
        line.set_id(thread);
        for (std::int64_t i = 0; i < bytes / kBytesPerEvent / 32; ++i) {
            const bool isStep = i % (kOps + 1) == 0;
            pb::XEvent& event = *line.add_events();
            event.set_metadata_id(i % (kOps + 1));
            event.set_offset_ps(i * 10'000'000);
            event.set_duration_ps(isStep ? (kOps + 1) * 10'000'000 : 1'000'000 + below(8'000'000));
            for (const std::int64_t stat : {isStep ? 1 : 2, 2}) {
                event.add_stats()->set_metadata_id(stat);
                event.mutable_stats()->rbegin()->set_int64_value(stat == 1 ? i / (kOps + 1)
                                                                           : below(std::int64_t{1} << 40));
            }
        }
        part.AppendToString(&plane);
    }
    // A message whose one field is bytes has the same encoding as an XSpace with one plane.
    pb::NodeDef space;
    space.set_name(std::move(plane));
    space.AppendToString(&sink.text);
}

} // namespace

int main(int argc, char** argv)
{
    if (argc != 4)
        return 2;
    const std::string_view kind = argv[1];
    const std::int64_t size = std::stoll(argv[2]);
    writeFile(argv[3], Progress(), [&](Sink& sink) {
        if (kind == "tfprof")
            writeTfprof(sink, size);
        else if (kind == "xspace")
            writeXSpace(sink, size * 1'000'000);
        else
            TorchWriter(sink).write(size * 1'000'000);
    });
    return 0;
}
