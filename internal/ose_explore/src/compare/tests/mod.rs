mod groups;
mod search;
