mod enough;
mod groups;
mod search;
