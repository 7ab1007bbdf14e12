#pragma once

#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

namespace simdjson::dom {
class parser;
}

namespace opscope {

/// Makes signatures of the JSON in which producers describe an op's inputs. Each distinct text is parsed once.
class Signatures {
public:
    explicit Signatures(ProfileBuilder& builder);
    ~Signatures();

    /// From three parallel lists, such as `[[2, 3], []]`, `["float", "Scalar"]` and `["", "1"]`. None without `dims`.
    SignatureId ofPyTorch(StringId dims, StringId types, StringId values);
    /// From lists such as `[{"float": [1, 3, 32, 32]}]`. None without `inputs`.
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
