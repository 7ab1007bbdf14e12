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

    NameRules(std::initializer_list<Rule> rules) : m_rules(rules)
    {
        for (const Rule& rule : m_rules)
            m_regexes.emplace_back(rule.pattern);
    }

    Answer answerFor(std::string_view name, Answer otherwise) const
    {
        for (std::size_t i = 0; i < m_rules.size(); ++i) {
            if (RE2::PartialMatch(name, m_regexes[i]))
                return m_rules[i].answer;
        }
        return otherwise;
    }

private:
    std::vector<Rule> m_rules;
    std::deque<RE2> m_regexes;
};

constexpr const char* kCollectiveNames = R"((?i)^(void )?[nr]ccl|^gloo:|^c10d::|^horovod|^collective)"
                                         R"(|^(all|reduce)[-_]?(reduce|gather|scatter|to[-_]?all)|^psum$)";

} // namespace

WorkKind kindOfHostOp(std::string_view type)
{
    static const NameRules<WorkKind> kRules{
        {WorkKind::Collective, kCollectiveNames},
        {WorkKind::Wait, R"(^(cuda|hip|cu)\w*(Synchronize|Memcpy\w*)$|^aten::(item|_local_scalar_dense)$)"},
        {WorkKind::Input, R"(DataLoader|^IteratorGetNext|^QueueDequeue|^MultiDeviceIteratorGetNext|^InfeedDequeue)"},
        {WorkKind::Allocation, R"(^(cuda|hip|cu)(Ext|Host|Mem)?(Malloc|Alloc|Free))"},
        {WorkKind::Launch, R"(^(cuda|hip|cu)[A-Z])"},
        {WorkKind::Overhead, R"(^ProfilerStep|^Dataset$| \(eager\)$|^_(Host)?(Send|Recv)$|^Xla(Run|Launch)|#)"},
    };
    return kRules.answerFor(type, WorkKind::Compute);
}

WorkKind kindOfDeviceWork(std::string_view name)
{
    static const NameRules<WorkKind> kRules{
        {WorkKind::Collective, kCollectiveNames},
        {WorkKind::Copy, R"((?i)^mem(cpy|set)|:memcpy|^copy-(start|done)|^Copy(Host|Device)To)"},
    };
    return kRules.answerFor(name, WorkKind::Compute);
}

std::string_view classOfKernel(std::string_view shortName, std::string_view fullName, std::string_view opType)
{
    static const NameRules<std::string_view> kRules{
        // A fused kernel is named after all that went into it, so what its compiler calls it comes first.
        {"elementwise", R"(^triton_(poi|for)_|^loop_\w*fusion)"},
        {"normalisation", R"(^triton_(red|per)_.*(norm|softmax))"},
        {"reduction", R"(^triton_(red|per)_)"},
        {"copy", R"((?i)nchw_?to_?nhwc|nhwc_?to_?nchw|transpose(_|kernel|$)|CatArray|reshape_and_cache|direct_copy)"},
        {"elementwise", R"((?i)elementwise_kernel|multi_tensor_apply)"},
        {"attention", R"((?i)attention|attn|flash_?(fwd|bwd)|fmha|sdpa|_mla_|Batch(Decode|Prefill)With)"},
        {"convolution", R"((?i)conv(ol|\dd|_|$)|_conv|fprop|dgrad|wgrad|winograd|scudnn|hcudnn|^igemm_|implicit_gemm)"
                        R"(|im2col|col2im|miopenSp3|fft2d)"},
        {"matmul",
         R"((?i)gemm|gemv|matmul|^Cijk_|^nvjet|splitKreduce|wvSplitK|^triton_tem_|^dot(_general|_kernel|\.|$))"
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

} // namespace opscope
