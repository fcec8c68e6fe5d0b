mod checks;
mod desk;
mod files;
mod layout;
mod loading;
mod slips;
mod world;
