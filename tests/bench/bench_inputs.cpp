// Writes large simulated recordings. The same arguments always give the same file.
//
//     bench_inputs tfprof OPS FILE | torch MEGABYTES FILE | xspace MEGABYTES FILE

#include "simulated_training.h"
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

/// Fills in one op of an unrolled recurrent network that ran for three steps. Every other op is a gradient.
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

/// Writes an XSpace with one host plane, whose threads run graph ops inside steps.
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
            writeSimulatedTraining(sink, size * 1'000'000);
    });
    return 0;
}
