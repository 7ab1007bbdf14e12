#pragma once

#include "readers/detection.h"

namespace opscope {

/// Makes an empty message of this type. A format sets it as its `FileFormat::newMessage`.
template <class Message>
std::unique_ptr<google::protobuf::Message> newMessageOf()
{
    return std::make_unique<Message>();
}

/// Converts the text or JSON of a protobuf message to binary, so that each message needs one reader. Fields that
/// opscope does not declare are dropped. Throws `FileError` with the place and cause of a syntax error.
std::string toBinaryMessage(InputStream& stream, Detected detected, Progress& progress);

} // namespace opscope
