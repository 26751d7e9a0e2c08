//! Structs that C and Rust share.

/// C that does not compile unless the C struct of this name has the size of the Rust type, and each
/// of its fields the same offset. Every field must be listed.
#[macro_export]
macro_rules! assert_c_layout {
    ($name:literal, $type:ident { $($field:ident),* }) => {{
        let _lists_every_field = |$type { $($field: _),* }: $type| ();
        let mut is_same = format!("sizeof(struct {}) == {}", $name, size_of::<$type>());
        $(
            let offset = std::mem::offset_of!($type, $field);
            is_same += &format!(" && __builtin_offsetof(struct {}, {}) == {offset}", $name, stringify!($field));
        )*
        format!("typedef char {}_must_have_the_usual_layout[{is_same} ? 1 : -1];\n", $name)
    }};
}
