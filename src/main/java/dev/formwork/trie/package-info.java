/**
 * A vocabulary as a trie over its tokens' bytes, and the sets of tokens that masks are
 * made of. It knows no grammar. Start at {@link dev.formwork.trie.TokenNode}.
 */
@NullMarked
package dev.formwork.trie;

import org.jspecify.annotations.NullMarked;
