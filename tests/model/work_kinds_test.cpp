#include "support/expect.h"
#include "support/fixtures.h"

using namespace opscope;
using namespace opscope::test;

namespace {

QString classOfOnlyKernel(const std::string& events)
{
    return table(openBytes(trace({events})), "kernels", "class").join(',');
}

bool waits(const std::vector<std::string>& events)
{
    const IndexPtr index = openBytes(trace(events));
    return std::ranges::count(index->profile().slices.work, WorkKind::Wait) > 0;
}

/// The export of an XSpace with one device, whose threads have these names and are numbered from 1.
IndexPtr deviceWithLines(const std::string& plane, const std::vector<std::string>& lines,
                         std::vector<std::string> events)
{
    events.push_back(named("process_name", 1, 0, plane));
    for (std::size_t line = 0; line < lines.size(); ++line)
        events.push_back(named("thread_name", 1, static_cast<int>(line) + 1, lines[line]));
    return openBytes(trace(events));
}

} // namespace

/// Whether work computes, communicates, copies or waits, and that none of it is dropped.
class WorkKindsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void kernelNames_data()
    {
        QTest::addColumn<bool>("communicates");
        for (const char* name :
             {"void vllm::cross_device_reduce_1stage<__nv_bfloat16, 8>(vllm::RankData*)",
              "void sglang::cross_device_reduce_2stage<half, 4>(int)",
              "_ZN5aiter26cross_device_reduce_2stageIDF16bLi8EEEv",
              "void (anonymous namespace)::multimem_all_reduce_kernel<c10::BFloat16, 16>(int)",
              "mscclKernel_Sum_hip_bfloat16_Simple_false(ncclDevComm*)",
              "void quickreduce::allreduce_prototype_twoshot<int>(half const*)",
              "void flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<1>(int)",
              "void deep_ep::intranode::dispatch<8, 768>(int4*)", "void deep_ep::internode_ll::combine<7168>(void*)",
              "void dpsk::ep::internode::dispatch_ll<true>(void*)",
              "void deep_ep::internode::cached_notify<false>(int)"})
            QTest::newRow(name) << true;
        for (const char* name :
             {"void flash::softmax<flash::Allreduce<4> >(int)", "triton_poi_fused_all_reduce_mul_3",
              "void flash::flash_fwd_splitkv_combine_kernel<int>(int)", "void at::native::reduce_kernel<512, 1>(int)",
              "void deep_ep::layout::get_dispatch_layout<256>(long const*)"})
            QTest::newRow(name) << false;
    }

    void kernelNames()
    {
        QFETCH(bool, communicates);
        QCOMPARE(classOfOnlyKernel(launch("op", 0, QTest::currentDataTag(), 5, 10)) == "collective", communicates);
    }

    void whatWasRecordedComesBeforeNames()
    {
        QCOMPARE(classOfOnlyKernel(launch("record_param_comms", 0, "gemm", 5, 10)), "collective");
        QCOMPARE(classOfOnlyKernel(kernel("gemm", 5, 10, 1, R"("Collective name":"allreduce")")), "collective");
        QCOMPARE(classOfOnlyKernel(launch("fsdp::all_gather_copy_in", 0, "k", 5, 10)), "other");
    }

    void aKernelBesideAKnownCollectiveOnlyPreparesIt()
    {
        const IndexPtr index = openBytes(
            trace({hostOp("record_param_comms", 0, 100), runtimeCall("cudaLaunchKernel", 5, 5, 9001),
                   kernel("prepare", 200, 30, 9001), launch("nccl:all_reduce", 20, "ncclDevKernel_AllReduce", 300, 20),
                   launch("c10d::allreduce_", 400, "my_ring", 500, 10)}));
        QCOMPARE(table(index, "kernels", "name class"),
                 (Lines{"prepare | other", "ncclDevKernel_AllReduce | collective", "my_ring | collective"}));
        QCOMPARE(classOfOnlyKernel(launch("c10d::allreduce_", 0, "CatArrayBatchedCopy", 5, 10)), "copy");
    }

    void rocmCopiesWithKernels()
    {
        QCOMPARE(classOfOnlyKernel(launch("op", 0, "__amd_rocclr_copyBuffer", 5, 10)), "copy");
        QCOMPARE(classOfOnlyKernel(launch("op", 0, "__amd_rocclr_fillBufferAligned", 5, 10)), "copy");
    }

    void aTpuLoopDoesNotHideItsBody()
    {
        const IndexPtr index =
            deviceWithLines("/device:TPU:0", {"XLA Ops"},
                            {completeEvent("", "while.1", 0, 1000),
                             completeEvent("", "fusion.2", 100, 300, R"("hlo_category":"all-reduce fusion")"),
                             completeEvent("", "copy-done.3", 400, 200),
                             completeEvent("", "psum", 600, 300, R"("hlo_category":"loop fusion")")});
        const AcceleratorUse use = summaryOf(index).accelerators.at(0);
        QCOMPARE((QList{use.compute, use.communication, use.copies}), (QList<Ticks>{500'000, 300'000, 200'000}));
    }

    void onlyCallsThatWaitAreBlocking()
    {
        const auto copy = [](const char* name, double callMicros, double start) {
            return std::vector{runtimeCall("cudaMemcpyAsync", 0, callMicros, 1), kernel(name, start, 20, 1)};
        };
        QVERIFY(!waits(copy("Memcpy HtoD (Pinned -> Device)", 10, 8)));
        QVERIFY(!waits(copy("Memcpy HtoD (Pageable -> Device)", 10, 500)));
        QVERIFY(waits(copy("Memcpy DtoH (Device -> Pageable)", 500, 470)));
        QVERIFY(waits(copy("Memcpy DtoH (Device -> Host)", 500, 470)));
        for (const char* name : {"cudaStreamSynchronize_ptsz", "cudaMemcpy_ptds", "cuCtxSynchronize", "hipMemcpy"})
            QVERIFY2(waits({runtimeCall(name, 0, 10)}), name);
        QVERIFY(!waits({hostOp("aten::item", 0, 10), runtimeCall("cudaStreamWaitEvent", 20, 10)}));
    }

    void mtiaHasDeviceTime()
    {
        const IndexPtr index = openBytes(
            trace({hostOp("aten::mm", 0, 50), completeEvent("mtia_runtime", "run", 10, 10, R"("correlation":7)"),
                   onProcess("17", completeEvent("mtia_ccp_events", "pe_exe", 50, 200, R"("correlation":7)"))}));
        QCOMPARE(table(index, "op", "name accelerator_micros"), (Lines{"aten::mm | 200", "run | 0"}));
    }

    void workOfAnUnknownCategoryIsMentioned()
    {
        const auto notesWith = [](const char* category) {
            return notesOf(
                openBytes(trace({hostOp("a", 0, 5), completeEvent(category, "k", 5, 5, R"("correlation":7)", 2)})));
        };
        EXPECT_HAS(notesWith("npu_task"), "npu_task");
        QCOMPARE(notesWith("cuda_sync"), "");
    }

    void sparseCoreOpsCount()
    {
        const IndexPtr index =
            deviceWithLines("/device:TPU:0 SparseCore 0", {"Sparse Core Ops", "Sparse Core Modules"},
                            {completeEvent("", "gather.1", 10, 70), completeEvent("", "lookup(3)", 0, 90, "", 2)});
        QCOMPARE(table(index, "graph", "name accelerator_micros"), Lines{"lookup/gather.1 | 70"});
    }

    void aRenamedStreamKeepsItsKernels()
    {
        const std::string link = R"("correlation_id":"4")";
        const IndexPtr index =
            deviceWithLines("/device:GPU:0", {"CUPTI overhead", "XLA Ops"},
                            {completeEvent("", "gemm", 0, 70, link), completeEvent("", "BUFFER_FLUSH", 80, 500),
                             completeEvent("", "dot.1", 0, 70, link, 2)});
        QCOMPARE(table(index, "kernels", "name accelerator_micros"), Lines{"gemm | 70"});
    }

    void anAggregatedEventIsMentioned()
    {
        const IndexPtr index = openBytes("planes { name: '/host:CPU' event_metadata { key: 1 value { name: 'a:Add' } } "
                                         "lines { events { metadata_id: 1 offset_ps: 1 duration_ps: 5 } "
                                         "events { metadata_id: 1 num_occurrences: 9 duration_ps: 50 } } }");
        EXPECT_HAS(notesOf(index), "many occurrences");
    }

    void onlyWorkThatCouldMoveRunsOnTheCpu()
    {
        const auto findingsWith = [](const std::string& event) {
            return findingsOf(openBytes(trace({event, launch("aten::mm", 800, "gemm", 810, 900)})));
        };
        QVERIFY(findingsWith(hostOp("aten::sort", 0, 800)).contains("cpu_op"));
        QVERIFY(!findingsWith(hostOp("aten::empty", 0, 800)).contains("cpu_op"));
        QVERIFY(!findingsWith(completeEvent("user_annotation", "prepare", 0, 800)).contains("cpu_op"));
        QVERIFY(!findingsWith(completeEvent("xpu_runtime", "urUSMDeviceAlloc", 0, 800)).contains("cpu_op"));
    }
};

QTEST_GUILESS_MAIN(WorkKindsTest)
#include "work_kinds_test.moc"
