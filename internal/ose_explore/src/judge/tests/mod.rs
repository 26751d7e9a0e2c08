mod blame;
mod search;
