// A type does not say what a parameter or a method is for. Its name usually does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

// In lower case: "tryPopFront2" and "__try_pop_front" both give try, pop, front.
std::vector<std::string> words_of(std::string_view identifier);

// `words` are separated by spaces. One that ends in `*` stands for every word that starts so.
bool has_word(std::string_view identifier, std::string_view words);

}  // namespace heddle
