#pragma once

#include "profile/profile.h"

namespace opscope {

/// Holds what a recording shows about how its program is written, so that advice can fit that program.
struct Program {
    explicit Program(const Profile& profile);

    bool usesPyTorch = false;
    bool usesJax = false;
    bool usesTensorFlow = false;
    bool usesDdp = false;
    bool usesFsdp = false;
    /// Says whether the steps are those of vLLM or SGLang.
    bool isServer = false;
    /// Says whether any op's shapes were recorded.
    bool hasShapes = false;
};

} // namespace opscope
