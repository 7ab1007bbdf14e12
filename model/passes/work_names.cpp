#include "passes/work_names.h"

#include <re2/re2.h>

#include <deque>

namespace opscope {
namespace {

/// A list of regexes, each of which stands for one answer. The first that matches anywhere in a name decides.
template <class Answer>
class NameRules {
public:
    struct Rule {
        Answer answer;
        const char* pattern;
    };

    NameRules(std::initializer_list<Rule> rules) : m_rules(rules), m_anyRule(eitherOf(rules))
    {
        for (const Rule& rule : m_rules)
            m_regexes.emplace_back(rule.pattern);
    }

    Answer answerFor(std::string_view name, Answer otherwise) const
    {
        // Most names match no rule, and one search tells that.
        if (!RE2::PartialMatch(name, m_anyRule))
            return otherwise;
        for (std::size_t i = 0; i < m_rules.size(); ++i) {
            if (RE2::PartialMatch(name, m_regexes[i]))
                return m_rules[i].answer;
        }
        return otherwise;
    }

private:
    static std::string eitherOf(std::initializer_list<Rule> rules)
    {
        std::string pattern;
        for (const Rule& rule : rules)
            pattern.append(pattern.empty() ? "(?:" : "|(?:").append(rule.pattern).append(")");
        return pattern;
    }

    std::vector<Rule> m_rules;
    RE2 m_anyRule;
    std::deque<RE2> m_regexes;
};

constexpr const char* kCollectiveNames =
    R"((?i)^(void )?[nr]ccl|^hcom_|^gloo:|^c10d::|^horovod|^collective|^record_param_comms$)"
    R"(|^(all|reduce)[-_]?(reduce|gather|scatter|to[-_]?all)|^psum$)";
constexpr const char* kCopyNames = R"((?i)^mem(cpy|set)|:memcpy|^copy-(start|done)|^Copy(Host|Device)To)"
                                   R"(|^__amd_rocclr_(copy|fill)Buffer)";

/// These are sought in a kernel's namespaces and function, and not in its template arguments: attention kernels have an
/// `Allreduce` there, which stays within a warp.
constexpr const char* kCollectiveKernels =
    R"((?i)^(?:[^<(]|\(anonymous namespace\))*(?:)"
    R"([nr]ccl(Dev)?(Kernel|Symk?)|msccl|cross_device_reduce|quick_?reduce|all_?reduce|all_?gather|reduce_?scatter)"
    R"(|all_?to_?all|all2all|(deep_?ep|hybrid_?ep|int(er|ra)node|::ep::)[^<(]*(dispatch|combine|notify|barrier))"
    R"(|Ep(Dispatch|Combine)Int(er|ra)Node))";

} // namespace

WorkKind kindOfHostOp(std::string_view type)
{
    // Threads that share a regex take turns at its lock, and a host may have a million names.
    thread_local const NameRules<WorkKind> kRules{
        {WorkKind::Collective, kCollectiveNames},
        {WorkKind::Compiling, R"( \(dynamo_timed\)$)"},
        // Some of these ops wait on a GPU, but the runtime calls inside them show that. On a CPU they wait for nothing.
        {WorkKind::Overhead, R"(^aten::(item|_local_scalar_dense|is_nonzero|_?pin_memory|record_stream)$)"},
        {WorkKind::Overhead,
         R"(^aten::(view|_unsafe_view|as_strided|t|transpose|permute|expand|slice|select|detach)$)"},
        {WorkKind::Overhead, R"(^Torch(Dynamo|-Compiled)|^CompiledFunction|^autograd::engine|^Pregraph bytecode)"},
        {WorkKind::Input, R"(DataLoader|^IteratorGetNext|^QueueDequeue|^MultiDeviceIteratorGetNext|^InfeedDequeue)"},
        {WorkKind::Allocation, R"(^aten::((new_)?empty\w*|resize_|resize_as_|set_)$)"},
        {WorkKind::Overhead, R"(^ProfilerStep|^Dataset$| \(eager\)$|^_(Host)?(Send|Recv)$|^Xla(Run|Launch)|#)"},
    };
    return kRules.answerFor(type, WorkKind::Compute);
}

std::optional<WorkKind> kindOfUnsummedSlice(std::string_view name)
{
    static const NameRules<std::optional<WorkKind>> kRules{
        {WorkKind::Dispatch, R"(^(PjitFunction\(|JaxCompiledFunction|EagerExecute|TFE_Py_\w*Execute|SessionRun))"},
        {WorkKind::Executing, R"(^ExecutorState::Process)"},
        {WorkKind::Compiling,
         R"(^(backend_compile|lower_sharding_computation|trace_to_jaxpr_dynamic))"
         R"(|triton/(compiler/compiler\.py\(\d+\): compile|runtime/autotuner\.py\(\d+\): _bench)$)"},
        // The remaining names are those of CUPTI's kinds of overhead.
        {WorkKind::Loading, R"(^(Runtime Triggered Module Loading|Lazy Function Loading|Driver Compiler)$)"},
        {WorkKind::Profiler,
         R"(^(Activity Buffer Request|Buffer Flush|(CUPTI )?Instrumentation|UVM Activity Init)$|^Profiler overhead: )"},
    };
    return kRules.answerFor(name, std::nullopt);
}

WorkKind kindOfRuntimeCall(std::string_view name)
{
    // A name may end in a version, or in `_ptsz` or `_ptds` where each thread has a default stream of its own.
    static const NameRules<WorkKind> kRules{
        {WorkKind::Launch, R"(Async)"},
        {WorkKind::Wait, R"([Ss]ynchronize|^(cuda|hip|cu)Memcpy|^(ur|pi)(Events?Wait|QueueFinish)$)"},
        {WorkKind::Allocation, R"(^(cuda|hip|cu)(Ext|Host|Mem)?(Malloc|Alloc|Free)|^cuMem(Create|Map|Unmap|Release))"},
    };
    return kRules.answerFor(name, WorkKind::Launch);
}

CallPurpose purposeOfCall(std::string_view name)
{
    static const NameRules<CallPurpose> kRules{
        {CallPurpose::StartGraph, R"(GraphLaunch)"},
        {CallPurpose::StartKernel, R"(Launch(Cooperative)?Kernel|EnqueueKernelLaunch|^cudaLaunch(_ptsz|_v\d+)?$)"},
        {CallPurpose::BeginCapture, R"(StreamBeginCapture)"},
        {CallPurpose::EndCapture, R"(StreamEndCapture)"},
        {CallPurpose::WaitForDevice, R"((Device|Ctx|Thread)Synchronize)"},
        {CallPurpose::RecordEvent, R"(EventRecord)"},
        {CallPurpose::MakeStreamWait, R"(StreamWaitEvent)"},
        {CallPurpose::Query, R"((Event|Stream)Query)"},
        {CallPurpose::Other, R"(Async)"},
        {CallPurpose::FreeMemory, R"(^(cuda|hip|cu)(Host|Mem)?Free|^cuMem(Unmap|Release))"},
        {CallPurpose::TakeMemory, R"(^(cuda|hip|cu)(Ext|Host|Mem)?(Malloc|Alloc)|^cuMem(Create|Map))"},
    };
    return kRules.answerFor(name, CallPurpose::Other);
}

std::optional<WorkKind> kindOfHloCategory(std::string_view category)
{
    static const NameRules<std::optional<WorkKind>> kRules{
        {WorkKind::Collective, R"(all-(reduce|gather|to-all)|reduce-scatter|^collective|^(send|recv)(-done)?$)"},
        {WorkKind::Copy, R"(^copy(-start|-done)?$|^host (send|recv)|^(in|out)feed$)"},
        {std::nullopt, R"(^async|^custom|^unknown|^$)"},
    };
    return kRules.answerFor(category, WorkKind::Compute);
}

WorkKind kindOfKernel(std::string_view name)
{
    static const NameRules<WorkKind> kRules{
        // A compiler names a fused kernel after the ops around it, and DeepEP plans a dispatch without sending.
        {WorkKind::Compute, R"(^triton_(poi|red|per|tem|for)_|get_dispatch_layout)"},
        {WorkKind::Collective, kCollectiveNames},
        {WorkKind::Copy, kCopyNames},
        {WorkKind::Collective, kCollectiveKernels},
    };
    return kRules.answerFor(name, WorkKind::Compute);
}

WorkKind kindOfWorkUnderOp(std::string_view type)
{
    static const NameRules<WorkKind> kRules{{WorkKind::Collective, kCollectiveNames}, {WorkKind::Copy, kCopyNames}};
    return kRules.answerFor(type, WorkKind::Compute);
}

std::string_view classOfKernel(std::string_view shortName, std::string_view fullName, std::string_view opType)
{
    static const NameRules<std::string_view> kRules{
        // A fused kernel is named after all that went into it, so the rules for its compiler's prefix come first.
        {"elementwise", R"(^triton_(poi|for)_|^loop_\w*fusion)"},
        {"normalisation", R"(^triton_(red|per)_.*(norm|softmax))"},
        {"reduction", R"(^triton_(red|per)_)"},
        {"copy", R"((?i)nchw_?to_?nhwc|nhwc_?to_?nchw|transpose(_|kernel|$)|CatArray|reshape_and_cache|direct_copy)"},
        {"elementwise", R"((?i)elementwise_kernel|multi_tensor_apply)"},
        {"attention", R"((?i)attention|attn|flash_?(fwd|bwd)|fmha|sdpa|_mla_|Batch(Decode|Prefill)With)"},
        {"convolution", R"((?i)conv(ol|\dd|_|$)|_conv|fprop|dgrad|wgrad|winograd|scudnn|hcudnn|^igemm_|implicit_gemm)"
                        R"(|im2col|col2im|miopenSp3|fft2d)"},
        // FBGEMM is the name of a library, most of whose kernels look up embeddings.
        {"matmul",
         R"((?i)(^|[^b]|[^f]b)gemm|gemv|matmul|^Cijk_|^nvjet|splitKreduce|wvSplitK|^triton_tem_|^dot(_general|_kernel|\.|$))"
         R"(|^bmm_|fused_moe_kernel|marlin|^aten::(b|add|baddb)?mm$)"},
        {"normalisation", R"((?i)(batch|layer|rms|group|instance)_?norm|^bn_[fb]w|softmax|GammaBeta|RowwiseMoments)"},
        {"reduction", R"((?i)reduc|^sum_|_sum(_|$)|argm(ax|in)|topk|scan|(max|avg|average)_?pool|pooling)"},
        {"elementwise",
         R"((?i)element_?wise|pointwise|EigenMetaKernel|cwise|act_and_mul|rotary|rope|dropout|gelu|relu)"
         R"(|silu|sigmoid|tanh|bias_?(add|nhwc|nchw)|OpTensor|SubTensorOp|scalePackedTensor|^(Add|Sub|Mul|Div|Cast)_GPU)"},
    };
    for (const std::string_view name : {shortName, fullName, opType}) {
        if (const std::string_view answer = kRules.answerFor(name, ""); !answer.empty())
            return answer;
    }
    return "other";
}

bool isClassWithFlops(std::string_view kernelClass)
{
    return kernelClass == "matmul" || kernelClass == "convolution" || kernelClass == "attention";
}

CollectiveKind kindOfCollective(std::string_view name)
{
    static const NameRules<CollectiveKind> kRules{
        {CollectiveKind::ReduceScatter, R"((?i)reduce[-_]?scatter)"},
        {CollectiveKind::AllReduce, R"((?i)all[-_]?reduce|cross_device_reduce|quick_?reduce|^psum)"},
        {CollectiveKind::AllGather, R"((?i)all[-_]?gather)"},
        {CollectiveKind::AllToAll, R"((?i)all[-_]?to[-_]?all|all2all)"},
        {CollectiveKind::Barrier, R"((?i)barrier)"},
        {CollectiveKind::Dispatch, R"((?i)dispatch)"},
        {CollectiveKind::Combine, R"((?i)combine)"},
        {CollectiveKind::Broadcast, R"((?i)broadcast|bcast)"},
        {CollectiveKind::SendReceive, R"((?i)send|recv|permute)"},
        {CollectiveKind::Gather, R"((?i)gather)"},
        {CollectiveKind::Scatter, R"((?i)scatter)"},
        {CollectiveKind::Reduce, R"((?i)reduce)"},
    };
    return kRules.answerFor(name, CollectiveKind::Other);
}

bool callsOneJaxPrimitive(std::string_view name)
{
    static const RE2 kPrimitive(
        R"((PjitFunction\(|jit[(_])+_?(add|add_any|sub|subtract|mul|multiply|div|(true_|floor_)?divide|neg|negative|abs|absolute)"
        R"(|exp|log|log1p|r?sqrt|square|(integer_)?pow|power|tanh|sin|cos|erf|logistic|sigmoid|relu|silu|gelu|(log_)?softmax)"
        R"(|max|min|maximum|minimum|clip|where|select_n|(greater|less|not)(_equal)?|equal|matmul|dot|dot_general|einsum)"
        R"(|(reduce_)?(sum|max|min)|mean|var|std|reshape|transpose|squeeze|broadcast_in_dim|convert_element_type)"
        R"(|concatenate|(dynamic_)?slice|gather|take|iota|copy)\)*)");
    return RE2::FullMatch(name, kPrimitive);
}

bool usesTensorCores(std::string_view kernelName)
{
    static const RE2 kNames(R"((?i)tf32|xf32|tensorop|s1688|^nvjet|fmha_cutlass)");
    return RE2::PartialMatch(kernelName, kNames);
}

bool multipliesInPlainFp32(std::string_view kernelName)
{
    static const RE2 kNames(
        R"(^(void )?(cudnn_(infer_|train_)?)?(maxwell|volta|turing|ampere)_s(gemm|cudnn)|simt_sgemm|^sgemm_largek)"
        R"(|_f32f32_f32f32_f32_|(convolve\w*_sgemm|[dw]grad\w*_engine\w*|magma_sgemmEx_kernel)<float)"
        R"(|winograd\w*(Data|Filter|Output|Delta)\w*<float)");
    return RE2::PartialMatch(kernelName, kNames) && !usesTensorCores(kernelName);
}

bool convertsLayout(std::string_view kernelName)
{
    static const RE2 kNames(R"((?i)nchw_?to_?nhwc|nhwc_?to_?nchw|^batched_transpose_)");
    return RE2::PartialMatch(kernelName, kNames);
}

} // namespace opscope
