#include "support/expect.h"
#include "support/fixtures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace opscope;
using namespace opscope::test;

namespace {

SliceId sliceNamed(const Profile& profile, std::string_view name)
{
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.name(slice) == name)
            return slice;
    }
    qFatal("there is no run %s", std::string(name).c_str());
}

/// `slice>other` for each run that `links` ties to another.
Lines linksOf(const Profile& profile, const SparseColumn<SliceId, SliceId>& links)
{
    Lines lines;
    for (const SliceId slice : profile.slices.ids()) {
        if (links[slice])
            lines += QString::fromStdString(profile.name(slice) + ">" + profile.name(links[slice]));
    }
    lines.sort();
    return lines;
}

} // namespace

/// What the passes add to runs, and what the side tables keep.
class PassesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aSliceKeepsItsParentAndItsLauncher()
    {
        // The file's order is not that of time, so the links must survive sorting.
        const auto index = openBytes(trace({
            kernel("gemm", 50, 30, 9),
            runtimeCall("cudaLaunchKernel", 12, 5, 9),
            pythonFrame("train.py(3): step", 11, 8),
            hostOp("aten::mm", 10, 20),
            hostOp("aten::linear", 5, 30),
            hostOp("on another thread", 11, 2, "", 2),
        }));
        const Profile& profile = index->profile();
        QCOMPARE(linksOf(profile, *profile.slices.parent),
                 (Lines{"aten::mm>aten::linear", "cudaLaunchKernel>aten::mm", "train.py(3): step>aten::mm"}));
        QCOMPARE(linksOf(profile, *profile.slices.launcher), Lines{"gemm>cudaLaunchKernel"});
    }

    void aTensorFlowKernelIsLaunchedByItsNodesHostSlice()
    {
        const auto index = openBytes(runMetadataOf(
            {deviceStats("/gpu:0", {{"c:Conv2D", 1, 5}}), deviceStats("/gpu:0/stream:all", {{"c:Conv2D", 9, 50}})}));
        QCOMPARE(table(index, "kernels", "name accelerator_micros launch_delay_micros"), Lines{"Conv2D | 50 | 3"});
    }

    void eachSliceHasItsKindOfWork()
    {
        const auto index = openBytes(trace({
            stepMarker(1, 0, 100),
            pythonFrame("a.py(1): f", 1, 90),
            hostOp("aten::mm", 2, 5),
            runtimeCall("cudaLaunchKernel", 3, 1, 1),
            runtimeCall("cudaMalloc", 10, 1),
            runtimeCall("cudaDeviceSynchronize", 20, 5),
            hostOp("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 30, 5),
            kernel("gemm", 40, 5, 1),
            kernel("Memcpy HtoD (Pageable -> Device)", 50, 5),
            kernel("anything", 60, 5, 0, R"("Collective name":"allreduce")"),
        }));
        const auto workOf = [&](std::string_view name) {
            return index->profile().slices.work[sliceNamed(index->profile(), name)];
        };
        QCOMPARE(workOf("ProfilerStep#1"), WorkKind::Overhead);
        QCOMPARE(workOf("a.py(1): f"), WorkKind::Python);
        QCOMPARE(workOf("aten::mm"), WorkKind::Compute);
        QCOMPARE(workOf("cudaLaunchKernel"), WorkKind::Launch);
        QCOMPARE(workOf("cudaMalloc"), WorkKind::Allocation);
        QCOMPARE(workOf("cudaDeviceSynchronize"), WorkKind::Wait);
        QCOMPARE(workOf("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"), WorkKind::Input);
        QCOMPARE(workOf("gemm"), WorkKind::Compute);
        QCOMPARE(workOf("Memcpy HtoD (Pageable -> Device)"), WorkKind::Copy);
        QCOMPARE(workOf("anything"), WorkKind::Collective);
    }

    void sideTablesKeepEachValueOnceWithOrWithoutArguments()
    {
        const std::string shapes =
            R"("Input Dims":[[2,3],[]],"Input type":["float","Scalar"],"Concrete Inputs":["","7"])";
        const std::string config = R"("grid":[4,2,1],"block":[128,1,1],"registers per thread":32,"shared memory":1024)";
        const std::string text = trace({
            hostOp("aten::add", 0, 5, shapes),
            runtimeCall("cudaLaunchKernel", 1, 1, 1),
            hostOp("aten::mul", 10, 5, shapes),
            kernel("add", 20, 5, 1, config),
            kernel("mul", 30, 5, 0, config),
            kernel("Memcpy DtoH (Device -> Pageable)", 40, 5, 0, R"("bytes":4096)"),
            kernel("nccl", 50, 5, 0,
                   R"("Collective name":"allreduce","In msg nelems":64,"Group size":8,"dtype":"Float")"),
        });
        for (const bool keepArguments : {true, false}) {
            const auto index = openBytes(text, {.keepArguments = keepArguments});
            const Profile& profile = index->profile();
            QCOMPARE(profile.signatures.size(), 1U);
            QCOMPARE(profile.launchConfigs.size(), 1U);

            const SliceDetails add = profile.detailsOf(sliceNamed(profile, "add"));
            const std::vector<Operand>& operands = profile.signatures[add.signature].operands;
            QCOMPARE(operands.size(), 2U);
            QCOMPARE(profile.shapes[operands[0].shape], (std::vector<std::int64_t>{2, 3}));
            QCOMPARE(profile.strings[operands[0].type], "float");
            QCOMPARE(profile.strings[operands[1].value], "7");
            QCOMPARE(profile.launchConfigs[add.launchConfig].grid, (LaunchConfig::Dimensions{4, 2, 1}));

            const Copy& copy = profile.copies.front();
            QCOMPARE(copy.direction, Copy::Direction::DeviceToHost);
            QVERIFY(copy.isPageable);
            QCOMPARE(copy.bytes, 4096);
            QCOMPARE(profile.collectives.front().inputElements, 64);
            QCOMPARE(profile.collectives.front().groupSize, 8);
        }
    }

    void anAllocationHasItsAddressItsStackAndItsLife()
    {
        const auto memory = [](int time, int bytes) {
            return fmt::format(
                R"({{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":{},"args":{{"Bytes":{},"Addr":64}}}})", time,
                bytes);
        };
        const auto index = openBytes(
            trace({pythonFrame("m.py(4): f", 0, 50), hostOp("aten::empty", 1, 5), memory(2, 100), memory(30, -100)}));
        const Profile& profile = index->profile();
        const Allocation& block = profile.counters->front().allocations.at(0);
        QCOMPARE(block.address, 64);
        QCOMPARE(profile.micros(block.birth), 2);
        QCOMPARE(profile.micros(block.death), 30);
        QCOMPARE(profile.frames[profile.stacks[block.stack].frame].line, 4);
    }

    void eachRankHasItsOwnIdsSpanAndSteps()
    {
        const auto rank = [](int number, double start, const char* op) {
            return trace(
                {stepMarker(5, start, 20), hostOp(op, start + 1, 5), runtimeCall("cudaLaunchKernel", start + 2, 1, 1),
                 kernel("k", start + 10, 30 + number, 1)},
                fmt::format(R"("distributedInfo":{{"rank":{},"world_size":2}},"host_name":"h{}",)", number, number));
        };
        const auto index = openFiles({{"a.json", rank(0, 0, "first")}, {"b.json", rank(1, 100, "second")}});
        QCOMPARE(table(index, "op -min_accelerator_micros 1", "name accelerator_micros"),
                 (Lines{"first | 30", "second | 31"}));

        const Profile& profile = index->profile();
        Lines ranks;
        for (const RankId id : profile.ranks.ids()) {
            const Rank& each = profile.ranks[id];
            const Interval step = profile.steps.byRank[id].at(0).extent;
            ranks += QString::fromStdString(fmt::format("{} on {} of {}: {}-{}", profile.strings[each.name],
                                                        profile.strings[each.host], each.worldSize,
                                                        profile.micros(step.start), profile.micros(step.end)));
        }
        QCOMPARE(ranks, (Lines{"rank0 on h0 of 2: 0-40", "rank1 on h1 of 2: 100-141"}));
    }
};

QTEST_GUILESS_MAIN(PassesTest)
#include "passes_test.moc"
