#include "simulated_training.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace opscope {
namespace {

using Nanos = std::int64_t;

constexpr int kHostProcess = 4242;
constexpr int kLayerCount = 400;
constexpr int kLayersPerAllReduce = 25;
constexpr Nanos kLayerNanos = 100'000;

struct Stream {
    int id = 0;
    /// The stream's latest work ends at this time.
    Nanos busyUntil = 0;
};

struct OpKind {
    std::string_view outerName;
    std::string_view name;
    std::string_view kernel;
    Nanos shortestKernelNanos = 0;
};

constexpr std::array kOpsOfLayer{
    OpKind{"aten::matmul", "aten::mm", "sm90_xmma_gemm_bf16bf16_bf16f32_tn_n_tilesize128x128x64", 40'000},
    OpKind{"aten::relu", "aten::clamp_min",
           "void at::native::vectorized_elementwise_kernel<4, ClampFunctor<float>>(int)", 4'000},
    OpKind{"aten::layer_norm", "aten::native_layer_norm",
           "void at::native::vectorized_layer_norm_kernel<float, float>(int, float)", 8'000},
};

class TrainingWriter {
public:
    explicit TrainingWriter(Sink& sink) : m_sink(sink) {}

    void write(std::int64_t bytes)
    {
        m_sink.text +=
            R"({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3", )"
            R"("totalGlobalMem": 85000000000, "computeMajor": 9, "computeMinor": 0, "numSms": 132}], "traceEvents": [)";
        m_sink.text +=
            fmt::format(R"({{"ph": "M", "name": "process_name", "pid": {}, "tid": 0, "args": {{"name": "python"}}}})",
                        kHostProcess);
        for (std::int64_t step = 0; m_writtenBytes < bytes; ++step)
            writeStep(step);
        m_sink.text += "\n]}\n";
    }

private:
    Nanos jitter(Nanos most) { return static_cast<Nanos>(m_generator() % static_cast<std::uint64_t>(most)); }
    static std::string micros(Nanos time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

    void event(const std::string& text)
    {
        m_sink.text.append(",\n").append(text);
        m_writtenBytes += std::ssize(text) + 2;
        m_sink.drain();
    }

    void completeEvent(std::string_view category, std::string_view name, Nanos start, Nanos length,
                       std::string_view arguments, const Stream* stream = nullptr)
    {
        event(fmt::format(
            R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {}, "dur": {}, "args": {{{}"Ev Idx": 7}}}})",
            category, name, stream != nullptr ? 0 : kHostProcess, stream != nullptr ? stream->id : 1, micros(start),
            micros(length), arguments));
    }

    void frame(const std::string& name, Nanos start, Nanos length)
    {
        ++m_frameId;
        completeEvent("python_function", name, start, length,
                      fmt::format(R"("Python parent id": {}, "Python id": {}, )", m_frameId - 1, m_frameId));
    }

    struct Work {
        std::string_view call;
        std::string_view category;
        std::string_view name;
        Nanos length = 0;
        std::string arguments;
        /// The work cannot start before this time, when another stream has done what it needs.
        Nanos notBefore = 0;
    };

    /// Writes the call on the host, the work on the stream, and the arrow between them.
    void launch(Nanos time, Stream& stream, const Work& work)
    {
        const std::string link = fmt::format(R"("External id": {0}, "correlation": {0}, )", m_opId);
        const Nanos start = std::max({time + 7000, stream.busyUntil + 1000, work.notBefore});
        stream.busyUntil = start + work.length;
        completeEvent("cuda_runtime", work.call, time, 4000, link);
        completeEvent(work.category, work.name, start, work.length,
                      fmt::format(R"({}"device": 0, "stream": {}, {})", link, stream.id, work.arguments), &stream);
        event(fmt::format(R"({{"ph": "s", "id": {}, "pid": {}, "tid": 1, "ts": {}, "cat": "ac2g", "name": "ac2g"}})",
                          m_opId, kHostProcess, micros(time)));
        event(fmt::format(
            R"({{"ph": "f", "id": {}, "pid": 0, "tid": {}, "ts": {}, "cat": "ac2g", "name": "ac2g", "bp": "e"}})",
            m_opId, stream.id, micros(start)));
    }

    void op(std::string_view name, Nanos start, Nanos length, int width)
    {
        completeEvent(
            "cpu_op", name, start, length,
            fmt::format(
                R"("External id": {0}, "Record function id": 0, "Concrete Inputs": ["", ""], "Input type": ["c10::BFloat16", "c10::BFloat16"], )"
                R"("Input Strides": [[2048, 1], [{1}, 1]], "Input Dims": [[2048, 2048], [2048, {1}]], )",
                ++m_opId, width));
    }

    void allocation(Nanos time, int layer, std::int64_t bytes)
    {
        event(fmt::format(
            R"({{"ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "[memory]", "pid": {}, "tid": 1, "ts": {}, "args": )"
            R"({{"Total Reserved": 0, "Total Allocated": {}, "Bytes": {}, "Device Id": 0, "Device Type": 1, "Addr": {}}}}})",
            kHostProcess, micros(time), std::max<std::int64_t>(bytes, 0), bytes, 94'000'000 + layer * 64));
    }

    void writeLayer(int layer)
    {
        frame(fmt::format("nn.Module: Block_{}", layer), m_now + 100, 99'000);
        frame(fmt::format("torch/nn/modules/module.py({}): _call_impl", 1500 + layer % 7), m_now + 200, 98'000);
        frame(fmt::format("model.py({}): forward", 20 + layer % 40), m_now + 300, 97'000);
        Nanos start = m_now + 1000;
        for (const OpKind& kind : kOpsOfLayer) {
            op(kind.outerName, start, 25'000 + jitter(999), 512 << layer % 4);
            op(kind.name, start + 500, 21'000 + jitter(999), 512 << layer % 4);
            launch(start + 2000, m_compute,
                   {"cudaLaunchKernel", "kernel", kind.kernel,
                    kind.shortestKernelNanos + jitter(kind.shortestKernelNanos),
                    R"("grid": [256, 1, 1], "block": [128, 1, 1], "registers per thread": 64, "shared memory": 0, )",
                    m_copies.busyUntil});
            start += 30'000;
        }
        allocation(m_now + 2000, layer, 8192);
        allocation(m_now + 62'000, layer, -8192);
        m_now += kLayerNanos;
    }

    void writeAllReduce()
    {
        op("nccl:all_reduce", m_now, 15'000, 2048);
        launch(
            m_now + 2000, m_collectives,
            {"cudaLaunchKernel", "kernel", "ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 600'000 + jitter(300'000),
             R"("Collective name": "allreduce", "In msg nelems": 4194304, "dtype": "BFloat16", "Process Group Name": "1", )",
             m_compute.busyUntil});
        m_now += 20'000;
    }

    /// Writes one step, which copies its batch in, runs the layers, and waits for the last all-reduce.
    void writeStep(std::int64_t step)
    {
        const Nanos start = m_now;
        op("aten::copy_", m_now + 1000, 15'000, 2048);
        launch(m_now + 3000, m_copies,
               {"cudaMemcpyAsync", "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 300'000, R"("bytes": 8388608, )"});
        m_now += 20'000;
        for (int layer = 1; layer <= kLayerCount; ++layer) {
            writeLayer(layer);
            if (layer % kLayersPerAllReduce == 0)
                writeAllReduce();
        }
        const Nanos end = std::max(m_now, m_collectives.busyUntil) + 5000;
        completeEvent("cuda_runtime", "cudaDeviceSynchronize", m_now, end - m_now, "");
        completeEvent("user_annotation", fmt::format("ProfilerStep#{}", step), start, end + 1000 - start, "");
        m_now = end + 2000;
    }

    Sink& m_sink;
    std::mt19937_64 m_generator{1};
    std::int64_t m_writtenBytes = 0;
    std::int64_t m_opId = 0;
    std::int64_t m_frameId = 0;
    Nanos m_now = 7'000'000'000'000;
    Stream m_compute{7};
    Stream m_copies{13};
    Stream m_collectives{20};
};

} // namespace

void writeSimulatedTraining(Sink& sink, std::int64_t bytes)
{
    TrainingWriter(sink).write(bytes);
}

} // namespace opscope
