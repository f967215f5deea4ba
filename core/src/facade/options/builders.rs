//! Macros that give options their builder methods.

/// Defines a method that sets an option and returns the options.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $name.into();
            self
        }
    )*};
}
pub(super) use setters;

/// Defines the methods for `indexes`, `keep` and `drop`, which every kind of watch has.
macro_rules! cache_setters {
    () => {
        /// Indexes objects by the values at a field path, such as `spec.containers[*].image`.
        #[must_use]
        pub fn index(mut self, name: impl Into<String>, path: impl Into<String>) -> Self {
            self.indexes.insert(name.into(), path.into());
            self
        }

        /// Keeps this field path, and only the others so named and those that identify an object.
        #[must_use]
        pub fn keep(mut self, path: impl Into<String>) -> Self {
            self.keep.get_or_insert_default().push(path.into());
            self
        }

        /// Removes this field path before an object is stored.
        #[must_use]
        pub fn drop(mut self, path: impl Into<String>) -> Self {
            self.drop.get_or_insert_default().push(path.into());
            self
        }
    };
}
pub(super) use cache_setters;

/// Defines the methods for `labels` and `fields`.
macro_rules! selector_setters {
    () => {
        /// A label selector, as kubectl takes it.
        #[must_use]
        pub fn labels(mut self, selector: impl ToString) -> Self {
            self.labels = Selection::Text(selector.to_string());
            self
        }

        /// A field selector, as kubectl takes it.
        #[must_use]
        pub fn fields(mut self, selector: impl ToString) -> Self {
            self.fields = Selection::Text(selector.to_string());
            self
        }
    };
}
pub(super) use selector_setters;

/// As `setters`, for options that hold optional text.
macro_rules! text_setters {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: impl Into<String>) -> Self {
            self.$name = Some($name.into());
            self
        }
    )*};
}
pub(super) use text_setters;
