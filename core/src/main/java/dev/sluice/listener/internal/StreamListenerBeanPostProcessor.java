package dev.sluice.listener.internal;

import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Finds the {@code @StreamListener} methods of all beans, and hands them to the
 * {@link DefaultStreamListenerRegistry} bean once every singleton exists.
 */
public final class StreamListenerBeanPostProcessor implements BeanPostProcessor {

}
