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

    /// Holds PyTorch's parallel lists about an op's arguments, such as `[[2, 3], []]`, `["float", "Scalar"]`,
    /// `["", "1"]` and `[[3, 1], []]`. Any of them may be none.
    struct PyTorchLists {
        StringId dims;
        StringId types;
        StringId values;
        StringId strides;
    };

    /// Returns the signature that the lists describe. It is none without `dims`.
    SignatureId ofPyTorch(const PyTorchLists& lists);
    /// Returns the signature that lists such as `[{"float": [1, 3, 32, 32]}]` describe. It is none without `inputs`.
    SignatureId ofOnnx(StringId inputs, StringId outputs);

private:
    std::vector<StringId> textsIn(StringId list);
    Signature parsePyTorch(const PyTorchLists& lists);
    std::vector<Operand> parseOnnx(StringId typesAndShapes);

    ProfileBuilder& m_builder;
    std::unique_ptr<simdjson::dom::parser> m_parser;
    absl::flat_hash_map<std::array<StringId, 4>, SignatureId> m_known;
};

} // namespace opscope
