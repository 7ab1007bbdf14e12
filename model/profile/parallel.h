#pragma once

#include <exception>
#include <system_error>
#include <thread>

namespace opscope {

/// Runs both functions, at the same time if a thread can be had, and rethrows what either throws.
template <class First, class Second>
void inParallel(First first, Second second)
{
    std::exception_ptr failure;
    const auto guarded = [&] {
        try {
            second();
        } catch (...) {
            failure = std::current_exception();
        }
    };
    {
        std::jthread helper;
        try {
            helper = std::jthread(guarded);
        } catch (const std::system_error&) {
            guarded();
        }
        first();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace opscope
