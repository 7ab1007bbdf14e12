#pragma once

#include "profile/profile.h"

/// What names say about steps.
namespace opscope {

/// For the annotation that vLLM or SGLang puts around each pass of the model; `Plain` for any other name.
StepKind kindOfServingStep(std::string_view annotation);

/// `iteration 41` becomes `iteration *`.
std::string withoutCounts(std::string_view name);

/// False for the annotations of a framework, and for those that are called after a part of a model.
bool mayNameStep(std::string_view annotation);
/// Whether it has a word such as `step` or `iteration`.
bool soundsLikeStep(std::string_view annotation);

} // namespace opscope
