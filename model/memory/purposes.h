#pragma once

#include "base/text.h"
#include "memory/pool.h"

#include <array>

namespace opscope {

/// Says what a block of memory is for.
enum class Purpose : std::uint8_t { Parameters, Gradients, OptimizerState, Activations, Temporaries, Unknown };

/// The name of each purpose, and the rule by which it is recognised. The first rule that fits decides.
inline constexpr auto kPurposeNames = std::to_array<std::string_view>({
    "parameters: a variable, or made while a module was built, moved or loaded, and never freed",
    "gradients: made in the backward pass, and alive when the optimizer runs or never freed",
    "optimizer state: made by the optimizer, and never freed",
    "activations: made outside both, and freed only after the backward pass has begun",
    "temporaries: freed, and none of the other classes",
    "other: never freed, or with no recorded lifetime",
});

/// Returns the purpose's name without its rule.
inline std::string_view shortNameOf(Purpose purpose)
{
    return text::before(kPurposeNames[static_cast<std::size_t>(purpose)], ":");
}

/// Tells a block's purpose from where it was made and how long it lives. No producer records it.
class Purposes {
public:
    Purposes(const Profile& profile, const Pool& pool);

    Purpose of(const Pool::Block& block) const;

private:
    enum class Origin : std::uint8_t { Other, Model, Backward, Optimizer };

    void findOrigins(const Profile& profile);
    Origin originOf(OpId op) const { return op ? m_origins[op] : Origin::Other; }

    Column<OpId, Origin> m_origins;
    /// The moments at which the backward pass and the optimizer are seen to run, each in rising order.
    std::vector<Moment> m_backward;
    std::vector<Moment> m_optimizer;
    /// Says whether the recording tells when each block is freed. TensorFlow 1's does not.
    bool m_knowsLifetimes;
};

/// Holds how many bytes each purpose has at one moment.
struct PurposeBytes {
    std::array<std::int64_t, kPurposeNames.size()> ofPurpose{};
    /// No recorded allocation explains these bytes.
    std::int64_t beforeRecording = 0;

    std::int64_t operator[](Purpose purpose) const { return ofPurpose[static_cast<std::size_t>(purpose)]; }
};

/// Returns the purposes of a pool of the index. They are worked out once.
const Purposes& purposesOf(const ProfileIndex& index, const Pool& pool);
PurposeBytes bytesByPurpose(const ProfileIndex& index, const Pool& pool, Moment moment);

} // namespace opscope
