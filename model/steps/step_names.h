#pragma once

#include "profile/profile.h"

/// These functions tell what the name of an annotation says about steps.
namespace opscope {

/// Returns the kind of step that the annotation names, if it is one that vLLM or SGLang puts around each pass of the
/// model. Any other name gives `Plain`.
StepKind kindOfServingStep(std::string_view annotation);
/// Each returns how many tokens a server's step, or its capture of graphs, is for. It is none if the annotation does
/// not say.
std::optional<std::int64_t> batchSizeOfStep(std::string_view annotation);
std::optional<std::int64_t> batchSizeOfCapture(std::string_view annotation);

/// Replaces each number in the name by `*`, so `iteration 41` becomes `iteration *`.
std::string withoutCounts(std::string_view name);

/// Says whether the annotation could mark steps. A framework's own annotations cannot, and neither can those that are
/// named after a part of a model.
bool mayNameStep(std::string_view annotation);
/// Says whether the annotation is named as a single step or pass is, such as `train_step` or `forward`.
bool namesOneStep(std::string_view annotation);
/// Says whether the annotation contains a word such as `step` or `iteration`.
bool soundsLikeStep(std::string_view annotation);

} // namespace opscope
