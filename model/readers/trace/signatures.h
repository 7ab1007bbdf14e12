#pragma once

#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

namespace simdjson::dom {
class parser;
}

namespace opscope {

/// Makes signatures from the JSON in which producers describe an op's inputs. Each distinct text is parsed once.
class Signatures {
public:
    explicit Signatures(ProfileBuilder& builder);
    ~Signatures();

    /// Returns the signature that three parallel lists describe, such as `[[2, 3], []]`, `["float", "Scalar"]` and
    /// `["", "1"]`. It is none without `dims`.
    SignatureId ofPyTorch(StringId dims, StringId types, StringId values);
    /// Returns the signature that lists such as `[{"float": [1, 3, 32, 32]}]` describe. It is none without `inputs`.
    SignatureId ofOnnx(StringId inputs, StringId outputs);

private:
    std::vector<StringId> textsIn(StringId list);
    Signature parsePyTorch(StringId dims, StringId types, StringId values);
    std::vector<Operand> parseOnnx(StringId typesAndShapes);

    ProfileBuilder& m_builder;
    std::unique_ptr<simdjson::dom::parser> m_parser;
    absl::flat_hash_map<std::tuple<StringId, StringId, StringId>, SignatureId> m_known;
};

} // namespace opscope
